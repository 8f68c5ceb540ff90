-- One row per scored run of a user's tracker on a recording with frames: when it had no pose.
--   frames_s: The start of each second in which a pose is expected, from the recording's first
--     frame.
--   lapses_s: Those of them that hold no pose. That is all of them without a usable trajectory.
with starts as (
    select
        dataset,
        item_id,
        min(timestamp) as first_s
    from sequence_frames
    group by all
),

runs as (
    select
        p.study,
        p.dataset,
        p.item_id,
        p.tracker,
        p.method,
        p.run,
        e.frame_seconds,
        if(e.fault is null, e.seconds, []) as seconds,
        -- A command's seconds count from the first frame that it got, which is a later one where
        -- a gap in the ground truth has cut the recording. The matched poses tell, to the second.
        coalesce(floor(0.01 + min(e.time_s[1] - e.seconds[1] - s.first_s) over (
            partition by p.study, p.dataset, p.item_id, p.tracker
        )), 0) as offset_s
    from tracker_plan as p
    inner join tracker_errors as e using (key)
    inner join starts as s using (dataset, item_id)
)

select
    study,
    dataset,
    item_id,
    tracker,
    method,
    run,
    [s + offset_s for s in frame_seconds] as frames_s,
    [s + offset_s for s in frame_seconds if not list_contains(seconds, s)] as lapses_s
from runs
