-- One row per contrast of `group_means`, with every group weighing the same: its sign-flip test and
-- leave-one-out range (sections 3.6 and 4.2). The p-values are not adjusted.
--   n_improved: The groups whose mean changed in the metric's better direction.
with means as (
    select
        g.* exclude (group_id, n_items, mean),
        'primary' as setting,
        count(*) as n_groups,
        count(*) filter (where improves(m.direction, g.mean)) as n_improved,
        exact_mean(g.mean) as group_mean
    from group_means as g
    inner join metrics as m using (metric)
    group by all
)

select
    g.study,
    g.stage,
    g.dataset,
    g.metric,
    g.method,
    g.baseline,
    g.n_groups,
    g.n_improved,
    g.group_mean,
    i.p_value,
    i.p_exact,
    i.loo_low,
    i.loo_high
from means as g
left join intervals as i using (study, stage, dataset, method, baseline, setting, metric)
