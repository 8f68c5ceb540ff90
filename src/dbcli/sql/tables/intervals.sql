-- One row per paired contrast: what resampling adds to it.
create table intervals (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    baseline varchar,
    setting varchar,
    metric varchar,
    ci_low double,
    ci_high double,
    p_value double,
    p_exact boolean,
    loo_low double,
    loo_high double
);
