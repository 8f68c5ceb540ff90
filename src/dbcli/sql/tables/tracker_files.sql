-- One row per run that was made elsewhere, as its file was when it was registered.
--   exposure_ms: The synthetic exposure that the recording had then.
--   file: Its path within the tracker's folder.
--   digest: Identifies its poses. Null where it has none.
create table tracker_files (
    study varchar,
    tracker varchar,
    dataset varchar,
    item_id varchar,
    exposure_ms double,
    method varchar,
    run integer,
    file varchar,
    fault varchar,
    digest varchar,
    poses double[],
    declared varchar,
    n_left_out integer
);
