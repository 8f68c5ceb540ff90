-- One row per run of a user's command. `tracker_logs` says whose it is.
--   timed_out: Whether the time limit ended it.
--   written: The files that its arguments name and that it has made, as JSON.
--   digest: Identifies its poses. Null where it has none.
--   metrics: The numbers that it wrote to `{metrics}`, as a JSON object. Else null.
--   metrics_fault: Why that file could not be used, else null.
create table tracker_outputs (
    key uuid,
    fault varchar,
    timed_out boolean,
    elapsed_s double,
    log varchar,
    written varchar,
    digest varchar,
    poses double[],
    declared varchar,
    n_left_out integer,
    metrics varchar,
    metrics_fault varchar
);
