-- One row per data set and metric: the blurred inputs of the subset against those of all pairs
-- (sections 3.5 and 4.4). Agreement shows coverage, and not that the subset is representative.
--   n_full: The number of pairs.
--   n_subset: The number of them in the subset.
--   full_mean: The blurred input's mean over all pairs.
--   subset_mean: Its mean over the subset.
--   full_sd: Its standard deviation over all pairs.
--   subset_sd: Its standard deviation over the subset.
--   standardised_difference: The subset's mean minus the full one, over the root mean square of the
--     two deviations. Null where that is zero or undefined.
with inputs as (
    select
        v.*,
        if(s.item_id is null, null, v.value) as subset_value
    from cell_values as v
    left join subset_members as s using (study, dataset, item_id)
    inner join stages as t using (study, stage)
    where
        v.stage = 'restoration' and v.setting = 'primary' and v.method = 'blur'
        and v.metric in ('psnr', 'ssim') and t.sample = 'all'
)

select
    study,
    dataset,
    metric,
    count(*) as n_full,
    count(subset_value) as n_subset,
    exact_mean(value) as full_mean,
    exact_mean(subset_value) as subset_mean,
    stddev_samp(value order by item_id) as full_sd,
    stddev_samp(subset_value order by item_id) as subset_sd,
    (subset_mean - full_mean) / nullif(sqrt((pow(full_sd, 2) + pow(subset_sd, 2)) / 2), 0)
        as standardised_difference
from inputs
group by study, dataset, metric
