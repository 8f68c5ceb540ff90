-- One row per finished piece of work, whether or not a plan still asks for it.
--   elapsed_ms: Its share of its task's time.
create table results (
    key uuid,
    run_id integer,
    opencv_version varchar,
    device varchar,
    elapsed_ms float
);
