-- One row per item and contrast. The baseline is subtracted first and seeds are averaged second,
-- so that an unchanged image has an effect of exactly zero.
--   difference: The method's value minus the baseline's, averaged over seeds.
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    baseline,
    setting,
    metric,
    exact_mean(difference) as difference
from paired_differences
group by all
