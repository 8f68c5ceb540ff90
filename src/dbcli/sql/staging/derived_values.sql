-- One row per value that follows from other items' or methods' results: the oracles' choices,
-- q_norm on the images where the blurred input's fit succeeded (section 3.11), and the endpoints
-- of whole trajectories (section 3.15).
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    null::bigint as seed,
    'primary' as setting,
    unnest(['psnr', 'length_px', 'angle_deg']) as metric,
    unnest([psnr, length_px, angle_deg]) as value
from oracle_choices
union all
select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    seed,
    setting,
    detector || '_q_norm_given_success' as metric,
    q_norm as value
from feature_fits
where stage = 'features' and setting = 'primary'
-- A window and no self-join, for which DuckDB may pair every two fits of a detector first.
qualify
    bool_or(method = 'blur' and success)
        over (partition by study, stage, dataset, item_id, setting, detector)
union all
select
    study,
    'odometry' as stage,
    dataset,
    item_id as group_id,
    item_id,
    method,
    seed,
    'primary' as setting,
    detector || '_' || unnest([
        'ate_rmse_m', 'ate_median_m', 'rpe_translation_m', 'rpe_rotation_deg', 'pnp_success',
        'pnp_failures', 'init_failures', 'coverage', 'pnp_matches', 'pnp_inliers',
        'pnp_inlier_ratio', 'odometry_ms'
    ]) as metric,
    unnest([
        ate_rmse_m, ate_median_m, rpe_translation_m, rpe_rotation_deg, pnp_success,
        pnp_failures, init_failures, coverage, pnp_matches, pnp_inliers,
        pnp_inlier_ratio, odometry_ms
    ]) as value
from trajectory_scores
