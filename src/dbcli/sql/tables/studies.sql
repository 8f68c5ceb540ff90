-- One row per registered study.
--   config: The resolved settings, as JSON.
create table studies (
    study varchar,
    digest varchar,
    config varchar
);
