-- One row per stage, contrast and endpoint: its groups' changes, and how many are gains and losses.
--   gains: Each group's change, turned so that more is better, in rising order.
--   mean: The mean of the groups' changes.
with changes as materialized (
    select * from endpoint_groups
),

placebo as (
    select
        study,
        stage,
        dataset,
        metric,
        group_id,
        list_median(seed_changes) as in_group,
        list_median(flatten(list(seed_changes) over (partition by study, stage, dataset, metric)))
            as overall
    from changes
    where method = 'placebo'
),

compared as (
    select
        c.*,
        e.direction,
        p.overall,
        e.direction * c.mean as gain,
        c.mean as change,
        count(*) over (partition by c.study, c.stage, c.dataset, c.method, c.baseline, c.metric)
        >= 6 as enough,
        -- Without a placebo, only a rounding error is a tie.
        coalesce(if(enough, p.overall, p.in_group), 0) + 1e-12 as tie
    from changes as c
    inner join endpoints as e using (metric)
    left join placebo as p using (study, stage, dataset, metric, group_id)
)

select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    direction,
    if(enough, 'scenes', 'recordings') as scope,
    sum(n_items)::bigint as n_items,
    count(*) as n_groups,
    list(gain order by gain) as gains,
    quantile_cont(change, 0.5) as effect,
    exact_mean(change) as mean,
    count(*) filter (where gain > tie) as better_groups,
    count(*) filter (where gain < -tie) as worse_groups,
    first(group_id order by gain, group_id) as worst_group,
    max(overall) as jitter
from compared
group by all
