-- One row per stereo recording and stream that only its first camera has: a folder of outputs, or
-- the sharp frames. No command is run on those in EuRoC's layout.
with streams as (
    select
        dataset,
        method,
        study
    from methods
    inner join study_methods using (method)
    where kind = 'folder'
    union
    select
        dataset,
        'sharp' as method,
        study
    from sequences
    inner join study_datasets using (dataset)
    where has_reference
)

select
    t.study,
    t.dataset,
    r.item_id,
    t.tracker,
    s.method
from tracker_rigs as t
inner join rigs as r using (dataset)
inner join streams as s using (study, dataset)
where t.kind = 'command' and r.second_size is not null
