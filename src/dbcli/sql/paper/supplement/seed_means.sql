-- One row per seed of a random-direction or placebo method, and per other method: the data set's
-- mean change from the blurred input (sections 3.6 and 4.2).
select
    study,
    stage,
    dataset,
    metric,
    method,
    seed,
    count(*) as n_items,
    exact_mean(difference) as mean
from paired_differences
inner join metrics using (metric)
where
    stage in ('restoration', 'features') and setting = 'primary' and baseline = 'blur'
    and quantity in ('psnr', 'ssim', 'lpips', 'q_norm')
group by all
