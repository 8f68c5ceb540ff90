-- One row per study and matcher that a user has added to it.
--   matcher: Its name, with which its metrics start.
--   source: Its weights, or its function's file. Null for the weights that kornia fetches.
--   digest: Identifies its weights, or its function's code and behaviour.
--   details: Its files' digests, a function's name and what it gave on a photograph, as JSON.
create table matchers (
    study varchar,
    matcher varchar,
    source varchar,
    digest varchar,
    details varchar
);
