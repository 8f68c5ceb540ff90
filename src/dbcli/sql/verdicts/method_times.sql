-- One row per study, data set and method: the time to restore one frame. A user's model is timed
-- apart, on a sample of frames, and has nulls until then. A built-in method's time comes from the
-- stage with the fullest view. Folders of outputs have no row.
--   restore_ms: The median over frames and seeds, estimation included.
--   timed_on: `whole colour frame`, `whole grey frame` or `grey centre crop`.
--   stage: The stage in which a built-in method was timed.
--   n_frames: The restorations that were timed.
--   restore_p95_ms: The 95th percentile of the same times.
--   timed_alone: True for a user's model. Built-in methods use one core, beside the other workers.
--   keeps_up: Whether the 95th percentile is within the frame interval.
with by_stage as (
    select
        p.study,
        p.stage,
        p.dataset,
        p.method,
        r.device,
        median(f.value) as restore_ms,
        quantile_cont(f.value, 0.95) as restore_p95_ms,
        count(*) as n_frames
    from plan as p
    anti join study_methods using (study, method)
    inner join facts as f using (key)
    inner join results as r using (key)
    where f.metric = 'restore_ms' and p.setting = 'primary' and p.stage != 'calibration'
    group by all
),

built_in as (
    select
        t.*,
        case s.image_view
            when 'rgb' then 'whole colour frame'
            when 'frame' then 'whole grey frame'
            else 'grey centre crop'
        end as timed_on
    from by_stage as t
    inner join stages as s using (study, stage)
    qualify
        row_number() over (
            partition by t.study, t.dataset, t.method
            order by s.image_view desc, t.n_frames desc, s.stage_order asc, t.device asc
        ) = 1
),

timed as (
    select * from built_in -- noqa: AM04
    union all by name
    select
        s.study,
        m.dataset,
        m.method,
        min(t.device) as device,
        median(t.restore_ms) as restore_ms,
        quantile_cont(t.restore_ms, 0.95) as restore_p95_ms,
        count(t.restore_ms) as n_frames,
        'whole colour frame' as timed_on
    from timed_models as m
    inner join study_methods as s using (method)
    inner join study_datasets using (study, dataset)
    left join timings as t using (model, pixels)
    group by all
)

select
    t.study,
    t.dataset,
    t.method,
    t.restore_ms,
    t.device,
    t.timed_on,
    t.stage,
    t.n_frames,
    t.restore_p95_ms,
    t.stage is null as timed_alone,
    i.frame_interval_ms,
    t.restore_p95_ms <= i.frame_interval_ms as keeps_up
from timed as t
left join frame_intervals as i using (dataset)
