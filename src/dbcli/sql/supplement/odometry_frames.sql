-- The frames that each rule dropped (section 3.15). One row per study and RGB-D sequence.
select
    d.study,
    s.dataset,
    s.item_id,
    s.exposure_ms,
    s.listed_frames,
    s.dropped_without_depth,
    s.dropped_without_truth,
    s.n_frames,
    s.problem
from sequences as s
inner join study_datasets as d using (dataset)
order by d.study, s.dataset, s.item_id
