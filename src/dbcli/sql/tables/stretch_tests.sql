-- One row per stage, contrast and endpoint on under six groups: the test of its stretches.
--   p_value: Two-sided, from flipping the signs of the stretches' changes. It is exact for up to 17
--     stretches, and seeded for more.
create table stretch_tests (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    baseline varchar,
    metric varchar,
    p_value double
);
