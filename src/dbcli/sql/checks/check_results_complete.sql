-- One row per task with planned results that are missing. `dbcli compute` goes on with them.
--   missing: The number of missing results. Null for a recording that could not be planned.
--   cause: Why the last attempt failed. Null where none has.
with causes as (
    select
        dataset,
        unit,
        min(message) as cause
    from failures
    group by all
)

select
    p.study,
    p.stage,
    p.dataset,
    p.unit,
    count(*) as missing,
    c.cause
from pending as p
left join causes as c using (dataset, unit)
group by all
union all
select
    e.study,
    e.stage,
    e.dataset,
    u.item_id as unit,
    null as missing,
    u.problem as cause
from unusable_recordings as u
inner join enrolments as e using (dataset)
