-- One row per trajectory of a user's tracker, held against the ground truth. Without one, poses are
-- matched with the frames and have no errors. `tracker_runs` says whose it is.
--   digest: Identifies its poses. Null where it has none.
--   seconds: The whole seconds since the first frame that hold a matched pose.
--   frame_seconds: Those in which a pose at a registered frame would be matched.
--   time_s: The time of each matched pose.
--   ate_m: Each one's distance from the ground truth, after alignment.
create table tracker_errors (
    key uuid,
    fault varchar,
    digest varchar,
    n_poses integer,
    n_matched integer,
    ate_rmse_m double,
    rpe_translation_m double,
    rpe_rotation_deg double,
    scale double,
    scaled boolean,
    still_ate_m double,
    still_rotation_deg double,
    misfit varchar,
    scaled_ate_m double,
    seconds double[],
    frame_seconds double[],
    time_s double[],
    ate_m double[],
    n_frozen integer,
    posed_share double
);
