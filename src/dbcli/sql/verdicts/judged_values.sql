-- One row per value that a verdict rests on. A frame whose input equals its reference is left out
-- of the question `pixels`. Where an output could not be aligned, its plain PSNR stands in, and
-- where the input could not be, every output's does.
with measured as (
    select * from cell_values -- noqa: AM04
    union all by name
    select * from derived_values
),

in_scope as (
    select
        v.*,
        e.question
    from measured as v
    left join endpoints as e using (metric)
    where
        v.stage in ('pixels', 'two_view', 'tracking', 'restoration', 'features', 'odometry')
        and v.setting = 'primary' and (e.metric is not null or v.metric = 'alignment_success')
),

marked as (
    select
        *,
        bool_or(method = 'blur' and metric in ('psnr', 'psnr_rgb') and value >= 100)
            over (partition by study, stage, dataset, item_id, part) as identical,
        bool_or(metric = 'alignment_success' and value = 0)
            over (partition by study, stage, dataset, item_id, part, method, seed)
        or bool_or(metric = 'alignment_success' and value = 0 and method = 'blur')
            over (partition by study, stage, dataset, item_id, part) as unaligned
    from in_scope
)

select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    part,
    partner,
    method,
    seed,
    unnest(if(unaligned and metric = 'psnr_rgb', [metric, 'psnr_aligned'], [metric])) as metric,
    value
from marked
where
    question is not null and not (identical and question = 'pixels')
    and not (unaligned and metric = 'psnr_aligned')
