-- One row per study and data set: how it is cut.
--   n_stretches: The stretches that it holds.
--   n_scored: Those that are scored, with or without a value. The option `share` leaves some out.
--   stretch_frames: The frames of a stretch. Where the recordings differ, the most.
--   in_time: Whether they are of recordings, and not of pairs.
select
    study,
    dataset,
    count(distinct stretch || ' of ' || group_id) as n_stretches,
    count(distinct stretch || ' of ' || group_id) filter (where scored) as n_scored,
    2 * max(gap) as stretch_frames,
    bool_or(part is not null) as in_time
from stretches
group by all
