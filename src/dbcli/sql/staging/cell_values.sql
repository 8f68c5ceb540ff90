-- One row per value that a study asks for, before a sequence's frames are averaged.
select
    p.study,
    p.stage,
    p.dataset,
    p.group_id,
    p.item_id,
    p.part,
    p.method,
    p.seed,
    p.setting,
    f.metric,
    f.value
from plan as p
inner join facts as f using (key)
union all
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    part,
    method,
    seed,
    setting,
    detector || unnest([
        '_keypoints', '_matches', '_inliers', '_success', '_inlier_ratio', '_q_norm', '_q_distinct'
    ]) as metric,
    unnest([keypoints, matches, inliers, success::double, inlier_ratio, q_norm, q_distinct])
        as value
from feature_fits
