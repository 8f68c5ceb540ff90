-- One row per measured value: an item, a method, a seed, a setting and a metric. For a sequence,
-- pixel and feature metrics are means over its scored frames, which `cell_values` holds.
with unfinished as (
    select
        p.study,
        p.dataset,
        p.item_id,
        p.method
    from plan as p
    anti join results using (key)
    where p.part is not null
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
from cell_values
where part is null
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
    exact_mean(value) as value
from cell_values
-- A mean over some of the frames could not be paired with the baseline's.
anti join unfinished using (study, dataset, item_id, method)
where part is not null
group by all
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
    value
from derived_values
