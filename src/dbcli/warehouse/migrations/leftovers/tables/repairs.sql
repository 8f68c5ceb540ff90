-- One row per data set and repair that a migration has left to `dbcli compute`, since it needs the
-- set's files.
--   repair: `readings` for images that may have been misread; `gaps` for steps that may span a gap
--     in the ground truth.
create table repairs (
    dataset varchar,
    repair varchar
);
