-- One row per data set of recordings: how long a method has for a frame, if it is to keep up.
with gaps as (
    select
        dataset,
        timestamp - lag(timestamp) over (partition by dataset, item_id order by frame) as gap_s
    from sequence_frames
)

select
    dataset,
    1000 * median(gap_s) as frame_interval_ms
from gaps
group by dataset
