-- One row per group that serves both to choose the stopping settings and to validate them.
with sides as (
    select
        study,
        dataset,
        group_id,
        split
    from subset_members
    union
    select
        study,
        dataset,
        group_id,
        if(setting = 'primary', 'validation', 'calibration') as split
    from plan
    where stage = 'stopping'
)

select
    study,
    dataset,
    group_id
from sides
group by all
having count(*) > 1
