-- One row per study, tracker and data set with runs made elsewhere that are left out, since their
-- recording has gone or has another exposure now.
--   n_runs: Those runs.
select
    study,
    tracker,
    dataset,
    count(*) as n_runs
from tracker_files
anti join sequences using (dataset, item_id, exposure_ms)
group by all
