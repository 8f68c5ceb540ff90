-- One row per testable member of the declared family (section 3.11): each pair of `features.family`
-- on each data set and detector, for q_norm in the primary setting.
--   n_tests: The number of tests that are adjusted together.
--   q_value: The Benjamini-Hochberg adjusted p-value. Null while a data set awaits its statistics.
with declared as (
    select
        study,
        (config ->> '$.features.family')::json::varchar[][] as pairs
    from studies
),

awaited as (
    select distinct study
    from enrolments
    where stage = 'features' and analysed_digest is null
),

ranked as (
    select
        i.*,
        m.detector,
        count(*) over (partition by i.study) as n_tests,
        count(*) over (partition by i.study order by i.p_value) as place
    from intervals as i
    inner join declared as d using (study)
    inner join metrics as m using (metric)
    where
        i.stage = 'features' and i.setting = 'primary' and m.quantity = 'q_norm'
        and list_contains(d.pairs, [i.method, i.baseline])
)

select
    r.study,
    r.dataset,
    r.detector,
    r.method,
    r.baseline,
    r.p_value,
    r.p_exact,
    r.n_tests,
    if(
        a.study is null,
        min(r.p_value * r.n_tests / r.place) over (partition by r.study order by r.p_value desc),
        null
    ) as q_value
from ranked as r
left join awaited as a using (study)
