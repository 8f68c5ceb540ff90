-- One row per value measured on a pair or a whole recording: an item, a method, a seed, a setting
-- and a metric. For a sequence, pixel and feature metrics are means over its scored frames, which
-- `cell_values` holds.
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
from item_values
