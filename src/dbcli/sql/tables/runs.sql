-- One row per run that changed the warehouse.
--   started_at: When it began, in UTC.
--   workers: The number of worker processes, or null on a cluster.
--   platform: The operating system and processor.
--   versions: The versions of dbcli, Python and the numerical packages, as JSON.
create table runs (
    run_id integer,
    started_at timestamp,
    study varchar,
    device varchar,
    workers integer,
    platform varchar,
    versions varchar
);
