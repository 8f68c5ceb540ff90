-- One row per recording, user's tracker and method with lost runs. They rank last, which is a
-- result and no failure.
--   n_runs: The distinct runs that are scored.
--   n_lost: Those of them that are lost.
--   why: The most frequent cause.
select
    study,
    dataset,
    item_id,
    tracker,
    method,
    n_runs,
    n_lost,
    why
from tracker_recordings
where n_lost > 0
