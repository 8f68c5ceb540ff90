-- One row per data set, user's tracker and contrast: the rank test of the runs.
--   p_value: Exact and two-sided, from the ranks of the runs within each recording.
create table tracker_tests (
    study varchar,
    stage varchar,
    dataset varchar,
    tracker varchar,
    method varchar,
    baseline varchar,
    p_value double
);
