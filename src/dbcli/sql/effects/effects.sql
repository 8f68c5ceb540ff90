-- One row per paired contrast: a method minus its baseline, over the items of one data set.
--   ci_low: The lower end of the 95% percentile cluster-bootstrap interval of the mean. Null under
--     six groups, where it would be far too narrow.
--   ci_high: Its upper end. Both are still narrow with few groups; `verdicts` allows for that.
--   note: Why there is no interval, else null.
select
    study,
    stage,
    dataset,
    method,
    baseline,
    setting,
    metric,
    n_items,
    n_groups,
    mean,
    if(n_groups >= least_units(), ci_low, null) as ci_low,
    if(n_groups >= least_units(), ci_high, null) as ci_high,
    median,
    iqr,
    improved_items,
    improved_groups,
    p_value,
    if(
        n_groups >= least_units() or stage = 'calibration', note,
        'under six groups: an interval would be far too narrow'
    ) as note
from bootstrap_effects
