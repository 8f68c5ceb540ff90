-- One row per data set and method of Figure 2: the spread of the per-image change in PSNR, in dB.
--   p05: The 5th percentile.
--   p25: The lower quartile.
--   p75: The upper quartile.
--   p95: The 95th percentile.
select
    study,
    dataset,
    method,
    count(*) as n_items,
    exact_mean(difference) as mean,
    quantile_cont(difference, 0.05) as p05,
    quantile_cont(difference, 0.25) as p25,
    quantile_cont(difference, 0.5) as median,
    quantile_cont(difference, 0.75) as p75,
    quantile_cont(difference, 0.95) as p95
from item_effects
where
    stage = 'restoration' and setting = 'primary' and baseline = 'blur'
    and metric in ('psnr', 'psnr_rgb')
group by all
