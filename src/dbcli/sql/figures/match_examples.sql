-- Two rows per data set and method: the pairs on which it gains and loses most inliers, with ORB
-- where the study has it. Ties go to the first pair.
--   seed: The first seed of a seeded method, else null.
--   choice: `best` or `worst`.
--   blur_inliers: The blurred input's inliers on the same pair.
with fits as (
    select
        study,
        stage,
        dataset,
        item_id,
        method,
        min(seed) as seed,
        min(detector) as detector,
        first(inliers order by detector, seed) as inliers
    from feature_fits
    where stage = 'features' and setting = 'primary' and method != 'placebo'
    group by all
),

choices (choice, sign) as (
    values ('best', -1), ('worst', 1)
)

select
    f.study,
    f.stage,
    f.dataset,
    f.method,
    c.choice,
    f.item_id,
    f.seed,
    f.detector,
    f.inliers,
    b.inliers as blur_inliers
from fits as f
inner join fits as b using (study, dataset, item_id, detector)
cross join choices as c
where b.method = 'blur' and f.method != 'blur'
qualify row_number() over (
    partition by f.study, f.dataset, f.method, c.choice
    order by c.sign * (f.inliers - b.inliers), f.item_id
) = 1
