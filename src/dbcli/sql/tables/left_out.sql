-- One row per method, setting and measure that a study asks for and that cannot be computed. The
-- plan leaves it out. A null method and setting stand for all.
--   reason: What it lacks.
create table left_out (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    setting varchar,
    measure varchar,
    reason varchar
);
