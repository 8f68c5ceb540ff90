-- One row per stereo recording with frames that its second camera lacks. A command does not get
-- those in EuRoC's layout.
--   n_frames: How many there are.
select
    f.dataset,
    f.item_id,
    count(*) as n_frames
from sequence_frames as f
inner join rigs as r using (dataset, item_id)
where not list_contains(r.second_timestamps, f.timestamp)
group by all
