-- One row per study, user's tracker and thing to say about what its runs wrote to `{metrics}`.
--   notice: The finding, in words.
--   n_runs: The runs that it holds for.
with noticed as (
    select
        p.study,
        p.tracker,
        'the file {metrics} is left out, since it ' || o.metrics_fault as notice
    from tracker_plan as p
    inner join tracker_outputs as o using (key)
    where o.metrics_fault is not null
    union all
    select
        t.study,
        t.tracker,
        case
            when m.metric is null
                then format('{} is left out of measurements, since its name is taken', t.quantity)
            else 'the reconstruction falls into pieces, and only the largest is scored'
        end as notice
    from tracker_metrics as t
    inner join trackers as k using (study, tracker)
    left join metrics as m
        on t.tracker = m.detector and t.quantity = m.quantity and m.measure = 'tracker_run'
    where m.metric is null or (k.source = 'colmap' and t.quantity = 'pieces' and t.value > 1)
)

select
    study,
    tracker,
    notice,
    count(*) as n_runs
from noticed
group by all
