-- One row per trajectory of a user's tracker, held against the input's flow. `tracker_runs` says
-- whose it is.
--   as_camera: Its flow agreement, with the poses read as the camera's. Null without a triple.
--   as_body: The same with the poses read as the body's. Null where the camera's place is unknown.
--   as_still: The flow agreement of a camera that never moves.
--   as_other: With a `misfit` of the convention, the flow agreement in the one that fits best.
create table tracker_flows (
    key uuid,
    n_triples integer,
    n_dropped integer,
    as_camera double,
    as_body double,
    as_still double,
    misfit varchar,
    as_other double
);
