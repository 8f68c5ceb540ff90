-- One row per stage, contrast, endpoint and group: the group's mean change from the baseline.
--   mean: The mean change over the group's frames.
select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    group_id,
    list_unique(flatten(list(items)))::bigint as n_items,
    weighted_mean(change, n_frames) as mean
from unit_changes
group by all
