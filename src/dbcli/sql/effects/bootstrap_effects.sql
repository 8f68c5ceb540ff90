-- The rows of `effects`, with the paper's interval from two groups up. Its tables read these.
--   ci_low: The lower end of the 95% percentile cluster-bootstrap interval of the mean.
--   ci_high: Its upper end. Both are far too narrow under six groups.
--   note: Why there is no interval, else null.
with by_group as (
    select
        * exclude (item_id, difference),
        exact_sum(difference) as total,
        list(difference) as differences
    from item_effects
    group by all
),

by_item as (
    select
        g.* exclude (differences),
        m.direction,
        unnest(g.differences) as difference,
        unnest(range(len(g.differences))) = 0 as stands_for_group
    from by_group as g
    left join metrics as m using (metric)
),

summaries as (
    select
        * exclude (group_id, total, direction, difference, stands_for_group),
        count(*) as n_items,
        count(*) filter (where stands_for_group) as n_groups,
        exact_mean(difference) as mean,
        quantile_cont(difference, [0.25, 0.5, 0.75]) as quartiles,
        avg(improves(direction, difference)::integer) as improved_items,
        avg(improves(direction, total)::integer) filter (where stands_for_group) as improved_groups
    from by_item
    group by all
)

select
    s.study,
    s.stage,
    s.dataset,
    s.method,
    s.baseline,
    s.setting,
    s.metric,
    s.n_items,
    s.n_groups,
    s.mean,
    i.ci_low,
    i.ci_high,
    s.quartiles[2] as median,
    s.quartiles[3] - s.quartiles[1] as iqr,
    s.improved_items,
    s.improved_groups,
    i.p_value,
    case
        when i.ci_low is not null then null
        when s.stage = 'calibration' then 'descriptive: the conditions are no replications'
        when s.n_groups < 2 then 'one group: an interval needs at least two'
        else 'not resampled yet: run dbcli compute'
    end as note
from summaries as s
left join intervals as i using (study, stage, dataset, method, baseline, setting, metric)
