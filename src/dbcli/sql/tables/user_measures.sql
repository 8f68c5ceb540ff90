-- One row per study and measure that a user has added to it.
--   source: Its function's file.
--   digest: Identifies its function's code, options and behaviour.
--   details: Its files' digests, its name, options and parameters, and what it gave on a
--     photograph, as JSON.
--   better: `higher` or `lower`. Null where its metrics get no verdict.
create table user_measures (
    study varchar,
    user_measure varchar,
    source varchar,
    digest varchar,
    details varchar,
    better varchar
);
