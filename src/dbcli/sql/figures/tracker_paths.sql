-- One row per recording, user's tracker and method that has a usable trajectory: the run that the
-- report draws. It is the middle one by ATE of the runs that are not lost, or else of the lost
-- ones. Without ground truth it is the middle one by flow agreement.
--   lost: Whether this run is lost, which means that all of the method's runs are.
--   poses: Its poses as the tracker wrote them, eight values each, starting with the time.
--   options: The tracker's options, as JSON. They say how to read the poses.
--   time_s: The times of the poses that were matched with the ground truth. Null without one.
with usable as (
    select
        r.study,
        r.dataset,
        r.item_id,
        r.tracker,
        r.method,
        r.run,
        r.lost,
        r.ate_rmse_m,
        r.flow_agreement,
        r.scale,
        r.scaled,
        e.time_s
    from tracker_runs as r
    inner join tracker_plan using (study, dataset, item_id, tracker, method, run)
    inner join tracker_errors as e using (key)
    where e.fault is null and not r.repeated
    qualify r.lost = min(r.lost) over (
        partition by r.study, r.dataset, r.item_id, r.tracker, r.method
    )
),

chosen as (
    select * from usable
    window runs as (partition by study, dataset, item_id, tracker, method)
    qualify
        row_number() over (runs order by ate_rmse_m, -flow_agreement, run)
        = (count(*) over runs + 1) // 2
)

select
    study,
    dataset,
    item_id,
    tracker,
    method,
    run,
    c.lost,
    c.scale,
    c.scaled,
    w.poses,
    w.declared,
    w.options,
    c.time_s
from chosen as c
inner join tracker_trajectories as w using (study, dataset, item_id, tracker, method, run)
