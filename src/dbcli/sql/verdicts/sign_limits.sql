-- One row per study and number of groups: how many must fall on one side for the two-sided sign
-- test to reject. It has every number that the warehouse could need, and a grid up to 1,000.
--   critical: That many. A number of groups with which the test cannot reject has no row.
--   power: The study's power.
with settings as materialized ( -- Or the JSON would be parsed again for each row of `tails`.
    select
        study,
        (config ->> '$.statistics.power')::double as power,
        (config ->> '$.statistics.alpha')::double as alpha
    from studies
),

sizes as (
    select unnest(range(least_units(), 100) || range(100, 1001, 10)) as n_groups
    union
    select unnest(range(least_units(), max(n_groups) + 1)) as n_groups from datasets
),

counts as (
    select
        n_groups,
        unnest(range(n_groups // 2 + 1, least(n_groups, n_groups // 2 + 400) + 1)) as k
    from sizes
),

tails as (
    select
        *,
        2 * sum(binomial_chance(k, n_groups, 0.5)) over (partition by n_groups order by k desc)
            as p_value
    from counts
)

select
    s.study,
    t.n_groups,
    s.power,
    min(t.k) as critical
from settings as s
inner join tails as t on round(t.p_value, 12) <= s.alpha
group by all
