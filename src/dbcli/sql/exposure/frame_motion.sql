-- One row per frame of a recording whose motion is measured.
--   axis: `blur_px` for a rendered frame: how far its median pixel travels during the exposure.
--     `motion_px` for a recorded one: how far that moves from frame to frame, by the true flow.
--   length_px: That distance. Null for a recorded frame that has no partner with enough true flow.
select
    p.study,
    p.dataset,
    p.item_id,
    p.part,
    if(x.exposure_ms > 0, 'blur_px', 'motion_px') as axis,
    min(f.value) filter (where f.metric = if(x.exposure_ms > 0, 'blur_px', 'motion_px'))
        as length_px
from plan as p
inner join exposures as x using (dataset)
left join facts as f using (key)
where p.measure = 'motion' and p.method = 'blur' and p.setting = 'primary'
group by all
