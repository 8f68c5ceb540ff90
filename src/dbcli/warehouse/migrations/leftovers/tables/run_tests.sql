-- One row per stage, data set, contrast and endpoint: the rank test of the runs with added noise
-- that a warehouse of format 2 holds. Nothing reads or adds to it.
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
