-- The frames that each rule dropped (section 3.15). One row per study and recording.
--   n_gaps: The gaps in the ground truth that hold frames.
--   n_posed: The kept frames that have a true pose.
select
    d.study,
    s.dataset,
    s.item_id,
    s.exposure_ms,
    s.listed_frames,
    s.dropped_without_depth,
    s.dropped_without_truth,
    s.n_frames,
    s.problem,
    s.n_gaps,
    s.n_posed
from sequences as s
inner join study_datasets as d using (dataset)
order by d.study, s.dataset, s.item_id
