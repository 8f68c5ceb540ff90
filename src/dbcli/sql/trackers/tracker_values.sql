-- One row per recording, user's tracker, method and metric, in the form of `measurements`.
with finished as (
    select * from tracker_recordings
    where n_pending = 0
),

by_quantity as (
    unpivot finished -- noqa: PRS
    on ate_rmse_m, rpe_translation_m, rpe_rotation_deg, coverage
    into name quantity value value
)

select
    study,
    'tracking' as stage,
    dataset,
    item_id as group_id,
    item_id,
    method,
    null::bigint as seed,
    'primary' as setting,
    tracker || '_' || quantity as metric,
    value
from by_quantity
