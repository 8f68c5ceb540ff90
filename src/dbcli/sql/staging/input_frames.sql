-- One row per blurred frame that a user's method has to restore.
--   frame_id: `<group_id>/<frame>`.
--   path: The frame's file, from the data set's root. For a sequence, as `dbcli export frames`
--     names it.
--   reference_path: A pair's sharp file, from the same root. Null for a sequence.
--   digest: Identifies the blurred frame.
select
    dataset,
    group_id,
    item_id as frame_id,
    blur_path as path,
    width,
    height,
    blur_digest as digest,
    sharp_path as reference_path
from pairs
union all
select
    f.dataset,
    f.item_id as group_id,
    f.frame_id,
    f.frame_id || '.png' as path,
    s.width,
    s.height,
    f.blur_digest as digest,
    null as reference_path
from sequence_frames as f
inner join sequences as s using (dataset, item_id)
