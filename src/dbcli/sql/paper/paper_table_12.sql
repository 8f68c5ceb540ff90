-- Table 12. One row per data set and user's method: its change from the blurred input in the
-- `features` stage's primary setting. The paper's learned controls come first.
--   official_weights: Which of the paper's two checkpoints was run, else null.
--   note: Says when a control had other than the official weights, or a method is absent.
--   psnr_y: The mean change in the metric `psnr`, of whole grey frames, in dB. The paper calls it
--     PSNR-Y. It is not the metric `psnr_y`, which is BasicSR's.
--   orb_inliers: The mean change in ORB inliers.
--   orb_q_norm: The mean change in ORB q_norm.
--   sift_inliers: The mean change in SIFT inliers.
--   sift_q_norm: The mean change in SIFT q_norm.
--   orb_success: The mean change in ORB geometry success.
--   sift_success: The mean change in SIFT geometry success.
with psnr_sources as (
    -- A study like `screen` scores whole frames in `restoration`, and not again in `features`.
    select
        study,
        if(
            list_contains(config::json ->> '$.stages.features.measures[*]', 'psnr')
            or (config::json ->> '$.stages.restoration.view') != 'frame',
            'features', 'restoration'
        ) as psnr_stage
    from studies
),

changes as (
    select
        study,
        dataset,
        method,
        max(n_items) as n_items,
        max(n_groups) as n_groups,
        map(list(metric), list([mean, ci_low, ci_high])) as change
    from bootstrap_effects
    inner join psnr_sources using (study)
    where
        setting = 'primary' and baseline = 'blur' and stage in ('features', 'restoration')
        and stage = if(metric = 'psnr', psnr_stage, 'features')
    group by all
)

select
    m.study,
    row_number() over (
        partition by m.study order by m.dataset asc, m.is_control desc, m.label asc, m.method asc
    ) as row_order,
    m.dataset,
    m.method,
    m.label,
    c.n_items,
    c.n_groups,
    c.change['psnr'][1] as psnr_y,
    c.change['psnr'][2] as psnr_y_low,
    c.change['psnr'][3] as psnr_y_high,
    c.change['orb_inliers'][1] as orb_inliers,
    c.change['orb_inliers'][2] as orb_inliers_low,
    c.change['orb_inliers'][3] as orb_inliers_high,
    c.change['orb_q_norm'][1] as orb_q_norm,
    c.change['orb_q_norm'][2] as orb_q_norm_low,
    c.change['orb_q_norm'][3] as orb_q_norm_high,
    c.change['sift_inliers'][1] as sift_inliers,
    c.change['sift_inliers'][2] as sift_inliers_low,
    c.change['sift_inliers'][3] as sift_inliers_high,
    c.change['sift_q_norm'][1] as sift_q_norm,
    c.change['sift_q_norm'][2] as sift_q_norm_low,
    c.change['sift_q_norm'][3] as sift_q_norm_high,
    c.change['orb_success'][1] as orb_success,
    c.change['orb_success'][2] as orb_success_low,
    c.change['orb_success'][3] as orb_success_high,
    c.change['sift_success'][1] as sift_success,
    c.change['sift_success'][2] as sift_success_low,
    c.change['sift_success'][3] as sift_success_high,
    m.official_weights,
    m.note
from supplied_methods as m
semi join enrolments as e on m.study = e.study and m.dataset = e.dataset and e.stage = 'features'
anti join study_methods as j on m.study = j.study and m.method = j.method and j.answers_only
left join changes as c using (study, dataset, method)
order by m.study, row_order
