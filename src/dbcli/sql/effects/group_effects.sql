-- One row per group and contrast.
--   total: The sum of the group's item effects.
--   mean: The mean of the group's item effects.
select
    study,
    stage,
    dataset,
    group_id,
    method,
    baseline,
    setting,
    metric,
    count(*) as n_items,
    exact_sum(difference) as total,
    exact_mean(difference) as mean
from item_effects
group by all
