-- One row per study and data set: how it is cut.
--   n_stretches: The stretches that are scored, whether or not they get a value.
--   is_whole: Whether that is all of them. The data option `share` leaves some out.
--   in_time: Whether they are of recordings, and not of pairs.
select
    study,
    dataset,
    count(distinct stretch || ' of ' || group_id) filter (where scored) as n_stretches,
    bool_and(scored) as is_whole,
    bool_or(part is not null) as in_time
from stretches
group by all
