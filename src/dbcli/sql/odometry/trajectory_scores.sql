-- One row per scored trajectory, with each endpoint of section 3.15. `measurements` has the same
-- values, as metrics that start with the detector.
--   ate_rmse_m: The root mean square of the absolute trajectory error.
--   ate_median_m: Its median.
--   rpe_translation_m: The root mean square of the steps' errors in translation.
--   rpe_rotation_deg: The root mean square of the steps' errors in rotation.
--   pnp_success: The share of steps with a pose.
--   pnp_failures: Steps without a pose, which count as no motion.
--   init_failures: Failed steps before the first pose.
--   coverage: The share of frames that take part in a step with a pose.
--   pnp_matches: Matches with depth, per step.
--   pnp_inliers: RANSAC's inliers, per step.
--   pnp_inlier_ratio: Inliers over matches with depth, averaged over steps.
with steps as (
    select
        study,
        dataset,
        item_id,
        method,
        seed,
        detector,
        count(*) as n_steps,
        list(frame) as frames,
        coalesce(list(frame) filter (where pnp_status = 'ok'), []) as posed,
        sum(matches) / count(*) as pnp_matches,
        sum(inliers) / count(*) as pnp_inliers,
        exact_mean(inliers / greatest(matches, 1)) as pnp_inlier_ratio,
        exact_mean(odometry_ms) as odometry_ms
    from stream_steps
    group by all
)

select
    p.study,
    p.dataset,
    p.item_id,
    p.method,
    p.seed,
    t.detector,
    sqrt(list_dot_product(t.ate_m, t.ate_m) / len(t.ate_m)) as ate_rmse_m,
    list_aggregate(t.ate_m, 'median') as ate_median_m,
    sqrt(list_dot_product(t.rpe_translation_m, t.rpe_translation_m) / len(t.rpe_translation_m))
        as rpe_translation_m,
    sqrt(list_dot_product(t.rpe_rotation_deg, t.rpe_rotation_deg) / len(t.rpe_rotation_deg))
        as rpe_rotation_deg,
    len(s.posed) / s.n_steps as pnp_success,
    s.n_steps - len(s.posed) as pnp_failures,
    coalesce(list_position(list_sort(s.frames), list_min(s.posed)) - 1, s.n_steps) as init_failures,
    list_unique(s.posed || [f - 1 for f in s.posed])
    / list_unique(s.frames || [f - 1 for f in s.frames]) as coverage,
    s.pnp_matches,
    s.pnp_inliers,
    s.pnp_inlier_ratio,
    s.odometry_ms
from plan as p
inner join trajectory_facts as t using (key)
inner join steps as s
    on
        p.study = s.study and p.dataset = s.dataset and p.item_id = s.item_id
        and p.method = s.method and p.seed is not distinct from s.seed and t.detector = s.detector
where p.setting = 'primary'
