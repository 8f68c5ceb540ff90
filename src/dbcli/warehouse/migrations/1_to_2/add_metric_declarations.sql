-- Format 1 stored no declarations. These are its metrics, so a new one never goes here.
with described (quantity, direction, description) as (
    values
        ('psnr', 1, 'PSNR of grey intensities, in dB. An exact copy counts as 100.'),
        ('ssim', 1, 'SSIM of grey intensities.'),
        ('psnr_rgb', 1, 'PSNR over the three channels of the whole frame, in dB.'),
        ('ssim_rgb', 1, 'SSIM of the whole frame, averaged over the three channels.'),
        ('psnr_aligned', 1, 'RGB PSNR after RealBlur''s gain and homography alignment, in dB.'),
        ('ssim_aligned', 1, 'RGB SSIM after RealBlur''s gain and homography alignment.'),
        (
            'alignment_success',
            1,
            '1 where that alignment converged. Elsewhere its two are missing.'
        ),
        ('lpips', -1, 'LPIPS-Alex of grey intensities repeated in three channels.'),
        ('lpips_rgb', -1, 'LPIPS-Alex of the whole frame in colour.'),
        ('psnr_interior', 1, 'PSNR without the border, in dB.'),
        ('border_rmse', -1, 'Root mean square error on the border.'),
        ('edge_precision', 1, 'Share of the candidate''s Canny edges near a reference edge.'),
        ('edge_recall', 1, 'Share of the reference''s Canny edges near a candidate edge.'),
        ('edge_f1', 1, 'Harmonic mean of edge precision and recall.'),
        ('envelope_violation', -1, 'Mean excess over the reference''s local range, near edges.'),
        (
            'gradient_distortion',
            -1,
            'Mean error of gradient magnitudes over the reference''s mean.'
        ),
        (
            'laplacian_residual',
            -1,
            'Mean error of the Laplacian over the reference''s, near edges.'
        ),
        ('angle_deg', null, 'The kernel''s angle, counter-clockwise on screen, in [-90, 90).'),
        ('length_px', null, 'The kernel''s length; for the local branch, the mean over its tiles.'),
        ('confidence', null, 'The structure tensor''s confidence (equation 16).'),
        ('accepted', null, '1 where the confidence reaches the fallback''s threshold.'),
        ('iterations', null, 'The iteration at which the discrepancy rule stopped.'),
        ('overshoot', null, 'How far the output left [0, 1] before it was clipped.'),
        ('restore_ms', -1, 'Time to restore one frame, estimation included.'),
        ('keypoints', null, 'keypoints in the candidate.'),
        ('matches', 1, 'matches to the reference that pass the ratio test.'),
        ('inliers', 1, 'RANSAC inliers; zero where the fit failed.'),
        ('inlier_ratio', 1, 'inliers over matches; zero without matches.'),
        ('q_norm', 1, 'inliers over the smaller keypoint count (equation 18), unclipped.'),
        ('q_distinct', 1, 'q_norm counting each reference keypoint once, so at most 1.'),
        ('success', 1, 'geometry success: 1 where a model came back.'),
        (
            'q_norm_given_success',
            1,
            'q_norm on the images where the blurred input''s fit succeeded.'
        ),
        ('ate_rmse_m', -1, 'absolute trajectory error after rigid alignment: root mean square.'),
        ('ate_median_m', -1, 'absolute trajectory error after rigid alignment: median.'),
        ('rpe_translation_m', -1, 'relative pose error over one frame: RMS translation.'),
        ('rpe_rotation_deg', -1, 'relative pose error over one frame: RMS rotation.'),
        ('pnp_success', 1, 'share of steps with a pose.'),
        ('pnp_failures', -1, 'steps without a pose, which count as no motion.'),
        ('init_failures', -1, 'failed steps before the first pose.'),
        ('coverage', 1, 'share of frames that take part in a step with a pose.'),
        ('pnp_matches', 1, 'matches with depth, per step.'),
        ('pnp_inliers', 1, 'PnP inliers, per step.'),
        ('pnp_inlier_ratio', 1, 'PnP inliers over matches with depth, averaged over steps.'),
        ('odometry_ms', -1, 'odometry time for a frame pair.')
),

bounded (measure, lowest, highest, quantities) as (
    values -- noqa: disable=LT02
    ('aligned', 0, 100, ['psnr_aligned']),
    ('aligned', -1, 1, ['ssim_aligned']),
    ('aligned', 0, 1, ['alignment_success']),
    ('distortion', 0, 1, ['envelope_violation']),
    ('distortion', 0, null, ['gradient_distortion', 'laplacian_residual']),
    ('edges', 0, 1, ['edge_precision', 'edge_recall', 'edge_f1']),
    ('estimates', -90, 90, ['angle_deg']),
    ('estimates', 1, null, ['length_px', 'iterations']),
    ('estimates', 0, 1, ['confidence', 'accepted']),
    ('estimates', 0, null, ['overshoot', 'restore_ms']),
    ('interior', 0, 100, ['psnr_interior']),
    ('interior', 0, 1, ['border_rmse']),
    ('lpips', 0, null, ['lpips', 'lpips_rgb']),
    ('matches', 0, null, ['keypoints', 'matches', 'inliers', 'inlier_ratio', 'q_norm',
        'q_norm_given_success']),
    ('matches', 0, 1, ['q_distinct', 'success']),
    ('psnr', 0, 100, ['psnr', 'psnr_rgb']),
    ('ssim', -1, 1, ['ssim', 'ssim_rgb']),
    ('trajectory', 0, null, ['ate_rmse_m', 'ate_median_m', 'rpe_translation_m',
        'rpe_rotation_deg', 'pnp_success', 'pnp_failures', 'init_failures', 'coverage',
        'pnp_matches', 'pnp_inliers', 'pnp_inlier_ratio', 'odometry_ms'])
), -- noqa: enable=LT02

shown (quantity, label, unit, decimals, question, verdict_place, leaderboard_place) as (
    values
        ('psnr_aligned', 'Aligned PSNR', 'dB', 2, 'pixels', null, 50),
        ('ssim_aligned', 'Aligned SSIM', null, 3, 'pixels', null, 60),
        ('lpips', 'LPIPS', null, 3, 'pixels', 30, 70),
        ('lpips_rgb', 'RGB LPIPS', null, 3, 'pixels', null, 70),
        ('inliers', 'inliers', null, 1, 'matches', 10, 10),
        ('q_norm', 'q_norm', null, 3, 'matches', null, 20),
        ('q_distinct', 'q_distinct', null, 3, 'matches', 20, null),
        ('success', 'success', null, 2, 'matches', 30, null),
        ('psnr', 'PSNR', 'dB', 2, 'pixels', 10, 10),
        ('psnr_rgb', 'RGB PSNR', 'dB', 2, 'pixels', null, 30),
        ('ssim', 'SSIM', null, 3, 'pixels', 20, 20),
        ('ssim_rgb', 'RGB SSIM', null, 3, 'pixels', null, 40),
        ('ate_rmse_m', 'ATE', 'm', 4, 'trajectory', 10, 10)
)

select
    * exclude (quantities, label, description),
    unnest(if(measure in ('matches', 'trajectory'), ['orb', 'sift'], [null])) as detector,
    concat_ws('_', detector, quantity) as metric,
    concat_ws(' ', upper(detector), coalesce(s.label, quantity)) as label,
    concat_ws(' ', upper(detector), d.description) as description,
    if(measure in ('distortion', 'edges', 'estimates'), 0, if(measure = 'interior', 2, 1))
        as least_values
from described as d
inner join bounded on list_contains(quantities, d.quantity)
left join shown as s using (quantity)
where not exists (select 1 from metric_declarations)
