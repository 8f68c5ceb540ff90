-- One row per value of a result. A value that is undefined has no row.
create table facts (
    key uuid,
    metric varchar,
    value double
);
