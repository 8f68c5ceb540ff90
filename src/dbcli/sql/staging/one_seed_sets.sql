-- One row per data set on which a stage with `repeat` runs only the placebo's first seed: its
-- groups give the yardstick enough values.
select dataset from datasets
where n_groups >= 6 and since_format is not null
