-- One row per value that the paper derives from other methods' results: the oracles' choices, and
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
    metric,
    q_norm as value
from feature_fits
inner join metrics using (detector)
where quantity = 'q_norm_given_success' and stage = 'features' and setting = 'primary'
-- This is a window because, for a self-join, DuckDB may first pair every two fits of a detector.
qualify
    bool_or(method = 'blur' and success)
        over (partition by study, stage, dataset, item_id, setting, detector)
