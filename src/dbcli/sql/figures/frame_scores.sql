-- One row per frame, method and metric of the stage `pixels`, as the comparison figure prints them.
--   frame_id: The name of the frame, as a folder of outputs has it.
select
    v.study,
    v.dataset,
    coalesce(t.frame_id, v.item_id) as frame_id,
    v.method,
    v.metric,
    v.value
from cell_values as v
left join frame_times as t using (dataset, item_id, part)
where v.stage = 'pixels' and v.setting = 'primary' and v.seed is null
