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
    f.study,
    f.stage,
    f.dataset,
    f.group_id,
    f.item_id,
    f.part,
    f.method,
    f.seed,
    f.setting,
    m.metric,
    case m.quantity
        when 'keypoints' then f.keypoints
        when 'matches' then f.matches
        when 'inliers' then f.inliers
        when 'success' then f.success::double
        when 'inlier_ratio' then f.inlier_ratio
        when 'q_norm' then f.q_norm
        when 'q_distinct' then f.q_distinct
    end as value
from feature_fits as f
inner join metrics as m using (detector)
where m.measure = 'matches' and m.quantity != 'q_norm_given_success'
