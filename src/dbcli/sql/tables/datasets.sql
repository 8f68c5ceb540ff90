-- One row per registered data set.
--   kind: `pairs`; `rgbd` for recordings with depth, intrinsics and poses; `video` for any others.
--   root: The folder that stored paths start from. A demo set's is relative to the warehouse.
--   layout: How the files are arranged.
--   options: The options that the user gave, as JSON.
--   since_format: The warehouse's format when the set was first registered. Null for format 1,
--     whose sets keep their aligned metrics and all of the placebo's seeds.
--   details: What was read, such as GoPro's split and blur folder, as JSON.
--   derived_from: For a further exposure or rendering of a data set, that set's name.
create table datasets (
    dataset varchar,
    kind varchar,
    root varchar,
    layout varchar,
    options varchar,
    details varchar,
    simulated boolean,
    n_items integer,
    n_groups integer,
    digest varchar,
    since_format integer,
    derived_from varchar
);
