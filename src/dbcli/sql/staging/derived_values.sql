-- One row per value that follows from other items' or methods' results: the oracles' choices, and
-- q_norm on the images where the blurred input's fit succeeded (section 3.11).
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    null::bigint as seed,
    'primary' as setting,
    unnest(['psnr', 'length_px', 'angle_deg']) as metric,
    unnest([psnr, length_px, angle_deg]) as value
from oracle_choices
union all
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    seed,
    setting,
    detector || '_q_norm_given_success' as metric,
    q_norm as value
from feature_fits
where stage = 'features' and setting = 'primary'
-- A window and no self-join, for which DuckDB may pair every two fits of a detector first.
qualify
    bool_or(method = 'blur' and success)
        over (partition by study, stage, dataset, item_id, setting, detector)
