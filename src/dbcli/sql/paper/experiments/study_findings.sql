-- One row per fact about a study that its settings leave open, in words, for Tables 2 and 3: the
-- subset, its split, the locked settings, the caps that were tried and the users' methods.
--   name: Which fact it is.
--   finding: The fact.
with stopping as (
    select * from enrolments
    where stage = 'stopping'
),

members as (
    select
        study,
        dataset,
        count(*) as n_items,
        count(stage) filter (where split = 'calibration') as n_calibration,
        count(stage) filter (where split = 'validation') as n_validation
    from subset_members
    left join stopping using (study, dataset)
    group by all
)

select
    study,
    unnest(['subset', 'n_calibration', 'n_validation']) as name,
    unnest([
        string_agg(dataset || ' ' || n_items, '; ' order by dataset),
        sum(n_calibration)::varchar,
        sum(n_validation)::varchar
    ]) as finding
from members
group by study
union all
select
    study,
    'locks' as name,
    string_agg(
        printf('%s: λ = %g, τ = %g', method, tv_weight, multiplier), '; ' order by method
    ) as finding
from locks
group by study
union all
select
    study,
    'caps' as name,
    string_agg(cap::varchar, ', ' order by cap) || coalesce(
        '; the stopping rule held at ' || min(cap) filter (where stops),
        '; the stopping rule has not held'
    ) as finding
from cap_rule
group by study
union all
select
    study,
    'methods' as name,
    string_agg(distinct method, ', ' order by method) as finding
from study_methods
where answers_only is null
group by study
