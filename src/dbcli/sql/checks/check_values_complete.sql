-- One row per finished result that lacks values, or stored value that no finished result owns.
--   n_values: The rows that are stored under its key.
--   fault: What is wrong.
with expected as (
    select
        measure,
        min(least_values) as n_values
    from metrics
    group by measure
),

keys as (
    select key from facts
    union all
    select key from match_facts
    union all
    select key from pictures
    union all
    select key from odometry_steps
    union all
    select key from trajectory_facts
    union all
    select key from tracker_outputs
    union all
    select key from tracker_errors
    union all
    select key from corner_triples
    union all
    select key from tracker_flows
),

stored as (
    select
        key,
        count(*) as n_values
    from keys
    group by key
)

select
    p.key,
    p.dataset,
    p.item_id,
    p.method,
    p.measure,
    coalesce(s.n_values, 0) as n_values,
    'values are missing' as fault
from plan as p
semi join results using (key)
left join expected as l using (measure)
left join stored as s using (key)
where
    coalesce(s.n_values, 0) < coalesce(l.n_values, if(starts_with(p.measure, 'user:'), 0, 1))
    -- A file that is passed on has no pictures, and is told by its lack of paths.
    and (p.measure != 'pictures' or (select count(d.root) from datasets as d) > 0)
union all
select
    key,
    null as dataset,
    null as item_id,
    null as method,
    null as measure,
    n_values,
    'no result owns these values' as fault
from stored
anti join results using (key)
