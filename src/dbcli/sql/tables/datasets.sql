-- One row per registered data set.
--   kind: `pairs` or `rgbd`.
--   root: The folder that stored paths start from. A demo set's is relative to the warehouse.
--   layout: How the files are arranged.
--   options: The options that the user gave, as JSON.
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
    derived_from varchar
);
