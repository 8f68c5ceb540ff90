-- One row per result that a user's tracker asks for: a command's run, or a trajectory's errors or
-- flow agreement.
--   kind: `command`, or `files` for runs that were made elsewhere.
select
    p.study,
    p.dataset,
    p.item_id,
    t.tracker,
    t.kind,
    p.method,
    p.part as run,
    p.measure,
    p.key
from plan as p
inner join trackers as t on p.study = t.study and p.setting = 'tracker=' || t.tracker
where p.measure != 'tracker_corners'
