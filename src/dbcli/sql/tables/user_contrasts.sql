-- One row per direct contrast that a user has asked for, in all stages of a study.
create table user_contrasts (
    study varchar,
    method varchar,
    baseline varchar
);
