-- One row per recording on which a study's trackers, if it has any, are judged. A data set has
-- one measure: where any of its recordings has ground truth, those without are left out.
--   judged_by: `ate_rmse_m` with ground truth, and else `flow_agreement`, which needs intrinsics.
select
    d.study,
    g.dataset,
    g.item_id,
    'ate_rmse_m' as judged_by
from ground_truths as g
inner join study_datasets as d using (dataset)
union all
select
    d.study,
    s.dataset,
    s.item_id,
    'flow_agreement' as judged_by
from sequences as s
inner join study_datasets as d using (dataset)
where
    s.dataset not in (select g.dataset from ground_truths as g)
    and s.problem is null
    and (s.fx is not null or (d.study, s.dataset, s.item_id) in (
        select (c.study, c.dataset, c.item_id) from found_cameras as c
    ))
