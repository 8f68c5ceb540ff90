-- One row per study, user's tracker and `misfit` that its runs have. Lost runs do not count.
--   n_misfits: The runs with that very finding.
select
    study,
    tracker,
    misfit,
    count(*) as n_misfits
from tracker_runs
where misfit is not null and not lost
group by all
