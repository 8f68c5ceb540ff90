-- One row per study and user's method that has joined it.
create table study_methods (
    study varchar,
    method varchar
);
