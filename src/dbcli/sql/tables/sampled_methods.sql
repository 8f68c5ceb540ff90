-- One row per stage, data set and method that was scored before format 3 and has not been run
-- since. It has values for a sample of a recording's frames, and no check for broken frames.
create table sampled_methods (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar
);
