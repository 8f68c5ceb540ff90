-- One row per stage, data set and user's method, matcher, measure or tracker that has work left.
--   role: `method`, `matcher`, `measure` or `tracker`.
--   label: The name that the user gave it.
with work as materialized (
    select distinct
        study,
        stage,
        dataset,
        method,
        setting,
        measure
    from pending
    where not follow_up and measure != 'tracker_errors'
)

select
    study,
    stage,
    dataset,
    'method' as role,
    method as label
from work
semi join methods using (method, dataset)
union
select
    w.study,
    w.stage,
    w.dataset,
    'matcher' as role,
    m.matcher as label
from work as w
inner join matchers as m using (study)
where w.stage = 'two_view' and w.measure in ('net_matches', 'net_anchored', 'relative_pose')
union
select
    w.study,
    w.stage,
    w.dataset,
    'measure' as role,
    m.user_measure as label
from work as w
inner join user_measures as m on w.study = m.study and w.measure = 'user:' || m.user_measure
union
select
    w.study,
    w.stage,
    w.dataset,
    'tracker' as role,
    t.tracker as label
from work as w
inner join trackers as t on w.study = t.study and w.setting = 'tracker=' || t.tracker
