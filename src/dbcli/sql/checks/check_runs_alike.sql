-- One row per recording and method on which a user's command is not planned once for each seed.
--   planned: The runs that are planned.
--   expected: The seeds in `seeds.placebo`.
with asked as (
    select
        a.study,
        a.dataset,
        g.item_id,
        t.tracker,
        a.method,
        json_array_length(s.config, '$.seeds.placebo') as expected
    from asked_methods as a
    inner join trackers as t using (study)
    inner join studies as s using (study)
    inner join tracked_recordings as g using (study, dataset)
    anti join left_out as l on (a.study, a.dataset, a.method) = (l.study, l.dataset, l.method)
    -- Not every recording of a data set need have sharp frames.
    where a.stage = 'tracking' and a.seed is null and t.kind = 'command' and a.method != 'sharp'
),

planned_runs as (
    select * from tracker_plan
    where measure = 'tracker_run'
)

select
    a.*,
    count(p.run) as planned
from asked as a
anti join one_camera_streams using (study, dataset, item_id, tracker, method)
left join planned_runs as p using (study, dataset, item_id, tracker, method)
group by all
having planned != a.expected
