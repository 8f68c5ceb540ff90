-- One row per study and user's tracker: how its scored runs went.
--   kind: `command`, or `files` for runs that were made elsewhere.
--   n_runs: Its scored runs.
--   n_lost: Those of them that are lost.
--   why: The most frequent cause of that, else null.
--   n_misfits: The runs that are not lost, and seem to have another scale or convention.
--   n_frozen: The poses of all runs that repeat the one before while the camera moves.
--   misfit: The most frequent such finding, else null.
select
    study,
    tracker,
    t.kind,
    count(r.lost) as n_runs,
    count(r.why) as n_lost,
    mode(r.why order by r.why) as why,
    sum(r.n_frozen)::bigint as n_frozen,
    count(r.misfit) filter (where not r.lost) as n_misfits,
    mode(r.misfit order by r.misfit) filter (where not r.lost) as misfit
from tracker_runs as r
inner join trackers as t using (study, tracker)
group by all
