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
    f.study,
    f.stage,
    f.dataset,
    f.group_id,
    f.item_id,
    f.method,
    f.seed,
    f.setting,
    f.detector || '_q_norm_given_success' as metric,
    f.q_norm as value
from feature_fits as f
inner join feature_fits as b using (study, stage, dataset, item_id, setting, detector)
where f.stage = 'features' and f.setting = 'primary' and b.method = 'blur' and b.success
