-- One row, with counts by which `forget` and `import` tell what they have changed.
--   n_results: The stored results, whether or not a plan asks for them.
--   n_methods: The rows of `methods`.
--   n_study_methods: The rows of `study_methods`.
--   last_run_id: The number of the latest run, or 0.
select
    (select count(*) from results) as n_results,
    (select count(*) from methods) as n_methods,
    (select count(*) from study_methods) as n_study_methods,
    (select coalesce(max(run_id), 0) from runs) as last_run_id
