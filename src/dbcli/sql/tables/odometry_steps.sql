-- One row per step between two frames of a task. `stream_steps` says whose it is.
--   step: The later frame's place in the stretch, from 1.
--   matches: Matches that pass the ratio test and have depth in the earlier frame.
--   inliers: Matches that RANSAC keeps, also where they are too few for a pose.
create table odometry_steps (
    key uuid,
    detector varchar,
    step integer,
    pnp_status varchar,
    matches integer,
    inliers integer,
    tx_m double,
    ty_m double,
    tz_m double,
    qx double,
    qy double,
    qz double,
    qw double,
    earlier_fallback boolean,
    later_fallback boolean,
    odometry_ms double
);
