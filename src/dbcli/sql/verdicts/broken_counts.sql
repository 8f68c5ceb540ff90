-- One row per study, data set and method whose outputs have been checked for broken frames.
--   n_checked: The outputs that were checked.
select
    study,
    dataset,
    method,
    count(*) as n_checked,
    count(*) filter (where broken) as n_broken
from checked_frames
group by all
