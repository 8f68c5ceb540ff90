-- One row per sequence that has lost frames for want of ground truth, and whose kept frames are
-- somewhere further apart than a gap in that may be.
--   n_gaps: The gaps in the ground truth that hold frames. Null where they were not counted.
with intervals_s as (
    select
        dataset,
        item_id,
        true_pose is null as unposed,
        timestamp - lag(timestamp) over (partition by dataset, item_id order by frame) as interval_s
    from sequence_frames
)

select
    s.dataset,
    s.item_id,
    s.exposure_ms,
    s.n_gaps
from sequences as s
inner join intervals_s as i using (dataset, item_id)
where s.dropped_without_truth > 0 and s.n_gaps is distinct from 0
group by all
having bool_or(i.interval_s > s.max_truth_gap_s) and not bool_or(i.unposed)
