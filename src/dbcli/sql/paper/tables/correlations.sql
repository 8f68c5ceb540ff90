-- One row per method, distortion measure and feature metric: how their changes go together.
create table correlations (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    distortion varchar,
    metric varchar,
    n_items integer,
    n_groups integer,
    rho double,
    rho_low double,
    rho_high double,
    valid_replicates integer,
    excluded_replicates integer,
    note varchar
);
