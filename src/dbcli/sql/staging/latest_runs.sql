-- One row per study that has been computed.
--   last_run: The `run_id` of its latest run.
select
    study,
    max(run_id) as last_run
from runs
group by study
