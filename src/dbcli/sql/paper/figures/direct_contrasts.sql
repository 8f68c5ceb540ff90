-- One row per data set, metric and contrast of Figure 3: two methods of the `restoration` stage
-- against each other.
--   group_means: Each group's mean difference, in the groups' order.
select
    e.study,
    e.dataset,
    e.method,
    e.baseline,
    e.metric,
    e.mean,
    e.ci_low,
    e.ci_high,
    list(g.mean order by g.group_id) as group_means
from bootstrap_effects as e
inner join group_effects as g using (study, stage, dataset, method, baseline, setting, metric)
where
    e.stage = 'restoration' and e.setting = 'primary' and e.baseline != 'blur'
    and e.metric in ('psnr', 'lpips')
group by all
