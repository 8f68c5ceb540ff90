-- One row per study and data set that has joined it.
create table study_datasets (
    study varchar,
    dataset varchar
);
