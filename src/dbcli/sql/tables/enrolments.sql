-- One row per stage that has been asked of a data set.
--   plan_digest: Identifies the planned cells that need no results.
--   follow_up_digest: Identifies the planned cells that results have called for.
--   analysed_digest: Identifies the results that the stored statistics come from, else null.
--   finished: Whether every round has been planned and computed.
--   algorithm_version: The version of dbcli's algorithms in its keys.
create table enrolments (
    study varchar,
    stage varchar,
    dataset varchar,
    opencv_version varchar,
    plan_digest varchar,
    follow_up_digest varchar,
    analysed_digest varchar,
    finished boolean,
    algorithm_version integer
);
