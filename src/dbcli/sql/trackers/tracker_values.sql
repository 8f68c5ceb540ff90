-- One row per recording, user's tracker, method and metric, in the form of `measurements`.
-- A figure from `{metrics}` is the median of all runs that wrote it.
with finished as (
    select * from tracker_recordings
    where n_pending = 0
),

by_quantity as (
    unpivot finished -- noqa: PRS
    on ate_rmse_m, rpe_translation_m, rpe_rotation_deg, coverage, flow_agreement, posed_share
    into name quantity value value
),

written as (
    select
        t.study,
        t.dataset,
        t.item_id,
        t.tracker,
        t.method,
        t.quantity,
        median(t.value) as value
    from tracker_metrics as t
    semi join finished using (study, dataset, item_id, tracker, method)
    semi join metrics as m
        on t.tracker = m.detector and t.quantity = m.quantity and m.measure = 'tracker_run'
    group by all
),

every_value as (
    select * from by_quantity -- noqa: AM04
    union all by name
    select * from written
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
from every_value
