-- One row per method, distortion measure and feature metric, with the images that have both side
-- by side, for their correlation (section 3.16).
--   group_ids: Each image's group.
--   distortions: Each image's change in the distortion measure.
--   feature_changes: Each image's change in the feature metric.
with by_image as (
    select
        * exclude (metric, difference),
        map(list(metric), list(difference)) as changes
    from item_effects
    where stage = 'distortion' and setting = 'primary' and baseline = 'blur'
    group by all
),

distortions (distortion) as (
    values ('envelope_violation'), ('gradient_distortion'), ('laplacian_residual')
),

endpoints_used (metric) as (
    values ('orb_keypoints'), ('orb_inliers'), ('orb_q_norm')
)

select
    i.study,
    i.dataset,
    i.method,
    d.distortion,
    e.metric,
    list(i.group_id order by i.item_id) as group_ids,
    list(i.changes[d.distortion] order by i.item_id) as distortions,
    list(i.changes[e.metric] order by i.item_id) as feature_changes
from by_image as i
cross join distortions as d
cross join endpoints_used as e
where map_contains(i.changes, d.distortion) and map_contains(i.changes, e.metric)
group by all
