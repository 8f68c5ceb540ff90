-- One row per direct contrast that a study's stage declares.
create table stage_contrasts (
    study varchar,
    stage varchar,
    method varchar,
    baseline varchar
);
