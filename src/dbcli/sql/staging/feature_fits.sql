-- One row per geometric fit that a study asks for, with its normalised endpoints.
--   inlier_ratio: Inliers over matches; zero without matches.
--   q_norm: Equation 18: inliers over the smaller keypoint count; zero without keypoints.
--   q_distinct: q_norm counting each reference keypoint once, so at most 1.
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
    f.detector,
    f.cap,
    f.model,
    f.ratio,
    f.threshold_px,
    f.keypoints,
    f.reference_keypoints,
    f.matches,
    f.inliers,
    f.distinct_inliers,
    f.success,
    f.inliers / greatest(f.matches, 1) as inlier_ratio,
    f.inliers / greatest(least(f.keypoints, f.reference_keypoints), 1) as q_norm,
    f.distinct_inliers / greatest(least(f.keypoints, f.reference_keypoints), 1) as q_distinct
from plan as p
inner join match_facts as f using (key)
