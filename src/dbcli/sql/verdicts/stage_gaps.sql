-- One row per stage and data set: what its verdicts still lack.
--   methods: The methods with missing results.
--   unreadable: Whether a sequence could not be read, which every method then lacks.
with missing as (
    select
        study,
        stage,
        dataset,
        list(distinct method) as methods
    from pending
    where measure != 'pictures' and setting = 'primary'
    group by all
)

select
    study,
    stage,
    dataset,
    coalesce(m.methods, []) as methods,
    dataset in (
        select q.dataset from sequences as q
        where q.problem is not null
    ) as unreadable
from enrolments
left join missing as m using (study, stage, dataset)
