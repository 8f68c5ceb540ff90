-- One row per measured value: an item, a method, a seed, a setting and a metric. For a sequence,
-- pixel and feature metrics are means over its scored frames, which `cell_values` holds.
with unfinished as (
    select * from plan
    anti join results using (key)
    where part is not null and measure not in ('tracker_run', 'tracker_errors')
),

combined as (
    select * exclude (part) from cell_values
    where part is null
    union all
    select
        * exclude (part, value),
        exact_mean(value) as value
    from cell_values
    -- A mean over some of the frames could not be paired with the baseline's.
    anti join unfinished using (study, stage, dataset, item_id, method, setting)
    where part is not null
    group by all
    union all
    select * from derived_values
    union all
    select * from tracker_values
)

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
    value
from combined
