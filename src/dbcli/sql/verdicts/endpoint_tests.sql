-- One row per stage, contrast and endpoint: the exact test, before any other metric has its say.
--   mean: The mean of the groups' changes.
--   ci_low: The lower end of the median's interval, from order statistics. Null with few groups.
--   ci_high: Its upper end.
--   p_value: Exact and two-sided: the sign test's, or with few groups the rank test's of the runs.
--   mde: The least shift of the groups' changes that would get a verdict. Null with few groups.
with counted as materialized (
    select
        *,
        greatest(better_groups, worse_groups) as majority,
        majority / n_groups as share
    from endpoint_counts
),

limits as materialized (
    select * from sign_limits
),

needs as (
    select
        c.study,
        c.share,
        min(l.n_groups) as groups_needed
    from (select distinct study, share from counted where share > 0.5) as c -- noqa: LT09,LT14,ST05
    inner join limits as l using (study)
    where l.n_groups <= 1000 and l.power <= binomial_tail(l.critical, l.n_groups, c.share)
    group by all
),

tested as (
    select
        c.*,
        n.groups_needed,
        (s.config ->> '$.statistics.alpha')::double as alpha,
        c.gains[c.n_groups + 1 - l.critical] as least_gain,
        c.gains[l.critical] as most_gain,
        if(c.scope = 'scenes', null, coalesce(r.n_runs, 1)) as n_runs,
        if(
            c.scope = 'scenes', least(1, 2 * binomial_tail(c.majority, c.n_groups, 0.5)), r.p_value
        ) as p_value,
        if(
            c.scope = 'scenes', c.majority >= l.critical,
            -- One diverged run can pull a mean to the other side than its ranks.
            c.share = 1 and r.p_value <= alpha and r.ranks_higher = (c.effect > 0)
        ) as significant
    from counted as c
    inner join studies as s using (study)
    left join limits as l using (study, n_groups)
    left join needs as n using (study, share)
    left join run_tests as r using (study, stage, dataset, method, baseline, metric)
)

select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    direction,
    scope,
    n_items,
    n_groups,
    effect,
    mean,
    better_groups,
    worse_groups,
    worst_group,
    jitter,
    groups_needed,
    n_runs,
    p_value,
    coalesce(significant, false) as significant,
    if(better_groups > worse_groups, 1, -1) as side,
    least(direction * least_gain, direction * most_gain) + 0 as ci_low,
    greatest(direction * least_gain, direction * most_gain) + 0 as ci_high,
    if(least_gain is null, null, least(
        greatest(coalesce(jitter, 0) - least_gain, -direction * mean, 0),
        greatest(coalesce(jitter, 0) + most_gain, direction * mean, 0)
    )) as mde,
    if(scope = 'scenes', null, runs_needed(n_groups, alpha)) as runs_needed
from tested
