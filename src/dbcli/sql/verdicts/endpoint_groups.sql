-- One row per stage, data set, method and endpoint: its groups' effects against `blur`, in the
-- primary setting. `sharp` is left out: it is the reference itself, and no method to judge.
--   means: Each group's mean effect, in the groups' sorted order.
--   seed_effect: The largest absolute mean of group means among the method's seeds.
with differences as materialized (
    select * exclude (baseline, baseline_seed, setting)
    from paired_differences
    semi join endpoints using (metric)
    where baseline = 'blur' and setting = 'primary' and method != 'sharp'
),

by_group as (
    select
        * exclude (item_id, seed, difference),
        count(distinct item_id) as n_items,
        exact_mean(difference) as mean
    from differences
    group by all
),

by_seed_and_group as (
    select
        * exclude (item_id, difference),
        exact_mean(difference) as mean
    from differences
    group by all
),

by_seed as (
    select
        * exclude (group_id, mean),
        abs(exact_mean(mean)) as magnitude
    from by_seed_and_group
    group by all
),

seeds as (
    select
        * exclude (seed, magnitude),
        max(magnitude) as seed_effect
    from by_seed
    group by all
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    s.seed_effect,
    sum(g.n_items)::bigint as n_items,
    list(g.mean order by g.group_id) as means
from by_group as g
inner join seeds as s using (study, stage, dataset, method, metric)
group by all
