-- One row per data set on which a stage with `repeat` runs only the placebo's first seed. A set
-- that was registered with all the seeds keeps them.
select dataset from datasets
where since_format > 2 or (since_format = 2 and n_groups >= least_units())
