-- One row per registered data set.
--   kind: `pairs`; `rgbd` for recordings with depth, intrinsics and poses; `video` for any others.
--   root: The folder that stored paths start from. A demo set's is relative to the warehouse.
--   layout: How the files are arranged.
--   options: The options that the user gave, as JSON.
--   all_placebo_seeds: True where a stage with `repeat` runs all of the placebo's seeds, and not
--     only the first. Else null.
--   aligned_in_screen: True where `screen` gives aligned pairs the aligned metrics too, else null.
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
    all_placebo_seeds boolean,
    aligned_in_screen boolean,
    derived_from varchar
);
