-- One row per study and user's method that has joined it.
--   answers_only: True for the demo's methods, which stay out of the paper's stages and tables.
create table study_methods (
    study varchar,
    method varchar,
    answers_only boolean
);
