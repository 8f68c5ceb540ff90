-- Table 9: the parts of ORB's q_norm at L = 5, as changes from the blurred input in the primary
-- setting, with 95% cluster-bootstrap intervals. One row per data set and direction source.
--   blur_q_norm: The blurred input's mean q_norm.
--   q_norm_change: The mean change in q_norm.
--   relative_change: That change over the blurred input's mean. Null where the mean is zero.
--   keypoints_change: The mean change in the candidate's keypoints.
--   inliers_change: The mean change in raw inliers.
--   success: The proportion of the method's fits that succeed.
with changes as (
    select
        study,
        dataset,
        method,
        map(list(metric), list([mean, ci_low, ci_high])) as by_metric
    from feature_components
    where baseline = 'blur'
    group by all
),

levels as (
    select
        study,
        dataset,
        method,
        avg(success::integer) as success,
        max(if(method = 'blur', exact_mean(q_norm), null)) over (partition by study, dataset)
            as blur_q_norm
    from feature_fits
    where stage = 'features' and setting = 'primary' and detector = 'orb'
    group by study, dataset, method
)

select
    c.study,
    row_number() over (partition by c.study order by c.dataset, m.method_order) as row_order,
    c.dataset,
    c.method,
    m.family_label as label,
    l.blur_q_norm,
    c.by_metric['orb_q_norm'][1] as q_norm_change,
    c.by_metric['orb_q_norm'][2] as q_norm_change_low,
    c.by_metric['orb_q_norm'][3] as q_norm_change_high,
    q_norm_change / nullif(l.blur_q_norm, 0) as relative_change,
    c.by_metric['orb_keypoints'][1] as keypoints_change,
    c.by_metric['orb_keypoints'][2] as keypoints_change_low,
    c.by_metric['orb_keypoints'][3] as keypoints_change_high,
    c.by_metric['orb_inliers'][1] as inliers_change,
    c.by_metric['orb_inliers'][2] as inliers_change_low,
    c.by_metric['orb_inliers'][3] as inliers_change_high,
    l.success
from changes as c
inner join levels as l using (study, dataset, method)
inner join method_labels as m using (method)
where m.length_px = 5 and m.iterations is null and m.family != 'wiener'
