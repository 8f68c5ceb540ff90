-- One row per method, setting and measure of a stage's first round that has no result at all.
select
    p.study,
    p.stage,
    p.dataset,
    p.method,
    p.setting,
    p.measure
from plan as p
left join results as r using (key)
-- Scoring a trajectory that was made elsewhere needs nothing of its method.
where not p.follow_up and p.measure != 'tracker_errors'
group by all
having count(r.key) = 0
