-- One row per stage, data set, contrast and endpoint that has repeated runs: their rank test.
--   n_runs: The fewest runs that either side has on a recording.
--   p_value: Exact and two-sided, from the ranks of the runs within each recording.
--   ranks_higher: Whether the method's runs rank above the baseline's.
create table run_tests (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    baseline varchar,
    metric varchar,
    n_runs integer,
    p_value double,
    ranks_higher boolean
);
