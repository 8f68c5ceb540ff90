-- One row per broken output: one that is black, exploded or of another scene. `checked_frames` has
-- the test.
--   frame_id: The name of the frame, as a folder of outputs has it.
--   time_s: Its time from the start of the recording. Null for a pair.
--   input_psnr: Its RGB PSNR against its input, in dB.
--   changed_cells: The share of a thumbnail in which it shows something else than its input.
select
    c.study,
    c.dataset,
    c.method,
    coalesce(t.frame_id, c.item_id) as frame_id,
    t.time_s,
    c.item_id,
    c.part,
    c.input_psnr,
    c.changed_cells
from checked_frames as c
left join frame_times as t using (dataset, item_id, part)
where c.broken
