-- One row per study, data set and method: the time to restore one frame. It comes from the stage
-- with the fullest view, and from the device that did most of it. Folders of outputs have no row.
--   restore_ms: The median over frames and seeds, estimation included. Built-in methods use one
--     core, beside the other workers.
--   timed_on: `whole colour frame`, `whole grey frame` or `grey centre crop`.
--   n_frames: The restorations that were timed.
with timings as (
    select
        p.study,
        p.stage,
        p.dataset,
        p.method,
        r.device,
        median(f.value) as restore_ms,
        count(*) as n_frames
    from plan as p
    inner join facts as f using (key)
    inner join results as r using (key)
    where f.metric = 'restore_ms' and p.setting = 'primary' and p.stage != 'calibration'
    group by all
)

select
    t.study,
    t.dataset,
    t.method,
    t.restore_ms,
    t.device,
    case
        -- A user's model restores the whole colour frame, whatever view is scored.
        when u.method is not null or s.image_view = 'rgb' then 'whole colour frame'
        when s.image_view = 'frame' then 'whole grey frame'
        else 'grey centre crop'
    end as timed_on,
    t.stage,
    t.n_frames
from timings as t
inner join stages as s using (study, stage)
left join study_methods as u using (study, method)
qualify
    row_number() over (
        partition by t.study, t.dataset, t.method
        order by s.image_view desc, t.n_frames desc, s.stage_order asc, t.device asc
    ) = 1
