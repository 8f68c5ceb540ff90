-- One row per user's tracker, data set and contrast that should have an answer, and has no row in
-- `answers` since a side has no runs at all. A command is asked on every set that can be judged,
-- and a folder on the sets that it has runs for.
with answered as materialized (
    select * from answers
),

tracked as (
    select
        t.study,
        t.tracker,
        r.dataset,
        r.judged_by
    from trackers as t
    inner join tracked_recordings as r using (study)
    where t.kind = 'command'
    union
    select
        study,
        tracker,
        dataset,
        judged_by
    from tracker_files
    inner join tracked_recordings using (study, dataset)
),

-- A command cannot run on a method that is known only by its trajectories.
without_frames as (
    select
        study,
        method
    from tracker_files
    where method != 'blur'
    except
    select
        study,
        method
    from answered
    where tracker is null
)

select distinct
    r.study,
    x.named_as as dataset,
    r.dataset as stored_dataset,
    x.exposure_ms,
    r.tracker,
    a.method,
    a.baseline,
    'trajectory' as question,
    r.tracker || '_' || r.judged_by as metric,
    if(p.method is null, a.method, a.baseline) || ' has no runs' as reason,
    'no_runs' as reason_code
from tracked as r
inner join trackers as t using (study, tracker)
inner join exposures as x using (dataset)
inner join answered as a on r.study = a.study
left join tracker_plan as p
    on r.study = p.study and r.dataset = p.dataset and r.tracker = p.tracker and a.method = p.method
where
    not exists (
        select 1 from answered as o
        where
            o.study = r.study and o.stored_dataset = r.dataset and o.tracker = r.tracker
            and o.method = a.method and o.baseline = a.baseline
    )
    and not exists (
        select 1 from without_frames as w
        where t.kind = 'command' and w.study = r.study and w.method in (a.method, a.baseline)
    )
