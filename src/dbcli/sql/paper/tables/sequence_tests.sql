-- One row per paired contrast of the odometry stage that has at least two sequences.
create table sequence_tests (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    baseline varchar,
    setting varchar,
    metric varchar,
    wild_low double,
    wild_high double,
    sign_test_p double
);
