-- One row per stage and data set: what its verdicts still lack.
--   methods: The methods with missing results of our measures.
--   user_results: Each user's measure and method with missing results, which holds up no other.
--   unreadable: Whether a sequence could not be read, which every method then lacks.
with missing as (
    select
        study,
        stage,
        dataset,
        list(distinct method) filter (where not starts_with(measure, 'user:')) as methods,
        list(distinct [measure, method]) filter (where starts_with(measure, 'user:'))
            as user_results
    from pending
    where measure != 'pictures' and setting = 'primary'
    group by all
)

select
    study,
    stage,
    dataset,
    coalesce(m.methods, []) as methods,
    coalesce(m.user_results, []) as user_results,
    dataset in (
        select q.dataset from sequences as q
        where q.problem is not null
    ) as unreadable
from enrolments
left join missing as m using (study, stage, dataset)
