-- One row per odometry step that a study asks for: a stream, a detector and two frames.
--   frame: The later frame. The step starts at the frame before it.
--   matches: Matches that pass the ratio test and have depth in the earlier frame.
--   inliers: Matches that RANSAC keeps, also where they are too few for a pose.
select
    study,
    dataset,
    item_id,
    method,
    seed,
    detector,
    frame,
    pnp_status,
    matches,
    inliers,
    tx_m,
    ty_m,
    tz_m,
    qx,
    qy,
    qz,
    qw,
    earlier_fallback,
    later_fallback,
    odometry_ms
from run_steps
where setting = 'primary'
