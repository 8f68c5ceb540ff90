-- One row per blurred frame that a user's method has to restore.
--   frame_id: `<group_id>/<frame>`.
--   path: The frame's file, from the data set's root.
select
    dataset,
    group_id,
    item_id as frame_id,
    blur_path as path,
    width,
    height
from pairs
