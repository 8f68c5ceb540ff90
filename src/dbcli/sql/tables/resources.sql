-- One row per file that a measure needs, such as the LPIPS trunk.
--   resource: What the file is for.
--   path: Where it was last found.
--   problem: Why the latest run that wanted it could not use it, else null.
create table resources (
    resource varchar,
    path varchar,
    digest varchar,
    problem varchar
);
