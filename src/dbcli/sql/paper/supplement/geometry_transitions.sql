-- One row per method and detector: how the fit's state goes from the blurred input to the output,
-- in the primary setting (section 3.11). A seeded method counts seed-image pairs, which are no
-- independent samples.
--   counted: `image` or `seed-image`.
with states as (
    select
        *,
        bool_or(if(method = 'blur', success, null))
            over (partition by study, dataset, item_id, detector) as before
    from feature_fits
    where stage = 'features' and setting = 'primary'
)

select
    study,
    dataset,
    method,
    detector,
    if(count(seed) > 0, 'seed-image', 'image') as counted,
    count(*) filter (where before and success) as success_success,
    count(*) filter (where before and not success) as success_failure,
    count(*) filter (where not before and success) as failure_success,
    count(*) filter (where not before and not success) as failure_failure,
    count(distinct item_id) filter (where before and not success) as images_lost,
    count(distinct item_id) filter (where not before and success) as images_rescued
from states
where method != 'blur' and before is not null
group by study, dataset, method, detector
