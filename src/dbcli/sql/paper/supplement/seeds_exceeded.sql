-- One row per direction source and metric: how many random-direction seeds its data set mean beats,
-- at the same kernel length and iteration count (section 4.2).
--   mean: The method's mean change from the blurred input.
--   n_seeds: The number of random seeds.
--   n_exceeded: The seeds whose mean the method's is better than.
--   seed_mean: The mean of the seeds' means.
--   seed_sd: Their standard deviation.
with sources as (
    select
        s.*,
        l.family,
        l.length_px,
        coalesce(l.iterations, 0) as iterations
    from seed_means as s
    inner join method_labels as l using (method)
    where l.family in ('fixed', 'tensor', 'radon', 'random')
)

select
    e.study,
    e.stage,
    e.dataset,
    e.metric,
    e.method,
    r.method as baseline,
    e.mean,
    count(*) as n_seeds,
    count(*) filter (where improves(m.direction, e.mean - r.mean)) as n_exceeded,
    exact_mean(r.mean) as seed_mean,
    stddev_samp(r.mean order by r.seed) as seed_sd
from sources as e
inner join sources as r using (study, stage, dataset, metric, length_px, iterations)
inner join metrics as m using (metric)
where e.family != 'random' and r.family = 'random'
group by all
