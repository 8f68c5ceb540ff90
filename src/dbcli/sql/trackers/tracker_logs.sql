-- One row per finished run of a user's command, with what it printed. No report shows a log.
select
    p.study,
    p.dataset,
    p.item_id,
    p.tracker,
    p.method,
    p.run,
    o.fault,
    o.elapsed_s,
    o.log
from tracker_plan as p
inner join tracker_outputs as o using (key)
