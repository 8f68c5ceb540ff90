-- One row per paired contrast, with its groups side by side in sorted order, for resampling.
--   totals: Each group's sum of item effects.
--   sizes: Each group's number of items.
select
    study,
    stage,
    dataset,
    method,
    baseline,
    setting,
    metric,
    list(total order by group_id) as totals,
    list(n_items order by group_id) as sizes
from group_effects
group by all
