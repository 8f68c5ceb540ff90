-- One row per frame of a recording.
--   frame_id: The name of the frame, as a folder of outputs has it.
--   time_s: Its time from the recording's first frame.
select
    dataset,
    item_id,
    frame as part,
    frame_id,
    timestamp - min(timestamp) over (partition by dataset, item_id) as time_s
from sequence_frames
