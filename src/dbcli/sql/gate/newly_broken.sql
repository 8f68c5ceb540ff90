-- One row per data set, method and baseline where the method has broken frames that the baseline
-- has not. Any of them fails the gate.
--   frame_ids: Those frames, in order.
select
    m.study,
    m.dataset,
    m.method,
    c.baseline,
    list(m.frame_id order by m.item_id, m.part) as frame_ids
from broken_frames as m
inner join judged_contrasts as c using (study, method)
anti join broken_frames as b
    on
        m.study = b.study and m.dataset = b.dataset and c.baseline = b.method
        and m.frame_id = b.frame_id
group by all
