-- One row per odometry step that a study asks for: a stream, a detector and two frames. None
-- leads across a gap that was cut out.
--   frame: The later frame. The step starts at the frame before it.
--   matches: Matches that pass the ratio test and have depth in the earlier frame.
--   inliers: Matches that RANSAC keeps, also where they are too few for a pose.
select
    p.study,
    p.dataset,
    p.item_id,
    p.method,
    p.seed,
    s.detector,
    p.part + s.step as frame,
    s.pnp_status,
    s.matches,
    s.inliers,
    s.tx_m,
    s.ty_m,
    s.tz_m,
    s.qx,
    s.qy,
    s.qz,
    s.qw,
    s.earlier_fallback,
    s.later_fallback,
    s.odometry_ms
from plan as p
inner join odometry_steps as s using (key)
anti join sequence_frames as f
    on p.dataset = f.dataset and p.item_id = f.item_id and p.part + s.step = f.frame and f.after_gap
where p.stage = 'odometry' and p.setting = 'primary'
