-- One row per stage, data set and method that has values for only a sample of a recording's frames,
-- and no check for broken frames. The first run that can restore all of its frames removes the row.
create table sampled_methods (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar
);
