-- One row per data set and tracker that asks for EuRoC's layout.
--   kind: As in `trackers`.
select
    d.study,
    d.dataset,
    t.tracker,
    t.kind
from study_datasets as d
inner join trackers as t using (study)
where (t.options ->> 'layout') = 'euroc'
