-- Table 3: the hierarchy of the analyses that really ran. One row per tier that the study defines.
--   tier: The level of evidence.
--   status: `complete`, `unfinished` or `not run`.
--   sample: What it ran on. Null where it did not run.
--   inferential_unit: What counts as one observation.
--   endpoint: Its principal endpoint.
--   uncertainty: How uncertainty and multiplicity are treated. Null where it did not run.
with tiers (place, stage, tier, sample, inferential_unit, endpoint, uncertainty) as (
    values
        (
            1, 'restoration', 'Restoration',
            '{ran.restoration.n_items} pairs in {ran.restoration.n_groups} groups',
            'Sequence or scene', 'ΔPSNR and direct contrasts',
            'Cluster bootstrap; sign flips ({ran.restoration.sign_flips})'
        ),
        (
            2, 'calibration', 'Coordinate calibration',
            '{ran.calibration.n_items} correlated synthetic conditions',
            'Condition (descriptive)', 'Axial angular error', 'Convention check; no interval'
        ),
        (
            3, 'features', 'Feature sensitivity',
            '{ran.features.n_items} pairs in {ran.features.n_groups} groups',
            'Sequence or scene', 'q_norm; raw inliers and geometry states',
            'Cluster bootstrap; Benjamini–Hochberg for {n_family} declared contrasts; '
            || 'all others exploratory'
        ),
        (
            4, 'stopping', 'Stopping and RL-TV',
            '{found.n_calibration} calibration + {found.n_validation} validation images',
            'Disjoint sequences or scenes', 'q_norm and ΔPSNR at locked settings',
            'Internal calibration and validation only'
        ),
        (
            5, 'odometry', 'Task sensitivity', '{ran.odometry.n_items} RGB-D sequences',
            'Sequence', 'ATE RMSE',
            'Bootstrap; wild bootstrap; leave-one-out; sign flips ({ran.odometry.sign_flips})'
        ),
        (
            6, 'distortion', 'Distortion and precision',
            '{ran.distortion.n_items} pairs in {ran.distortion.n_groups} groups',
            'Sequence or scene', 'Distortion against the reference; precision of ORB q_norm',
            '{stages.distortion.bootstrap.replicates} cluster-bootstrap replicates for '
            || 'correlations; group t intervals; MDE at power {statistics.power}'
        )
),

family_sizes as (
    select
        study,
        count(p_value) as n_family
    from family_tests
    group by study
)

select
    f.study,
    row_number() over (partition by f.study order by t.place) as row_order,
    t.tier,
    coalesce(filled_in('{ran.' || t.stage || '.status}', f.document), 'not run') as status,
    if(status = 'not run', null, regexp_replace(
        filled_in(t.sample, f.document), '\b1 (pair|group|RGB-D sequence)s', '1 \1', 'g'
    )) as sample,
    t.inferential_unit,
    t.endpoint,
    if(status = 'not run', null, filled_in(
        replace(t.uncertainty, '{n_family}', coalesce(n.n_family, 0)::varchar), f.document
    )) as uncertainty
from study_facts as f
inner join tiers as t on json_exists(f.document, '$.stages.' || t.stage)
left join family_sizes as n using (study)
