-- One row per metric. A measure's metric that is not listed here has no better direction.
--   description: What it measures, and in which unit.
with plain (metric, direction, description) as (
    values
    ('psnr', 1, 'PSNR of grey intensities, in dB. An exact copy counts as 100.'),
    ('ssim', 1, 'SSIM of grey intensities.'),
    ('psnr_rgb', 1, 'PSNR over the three channels of the whole frame, in dB.'),
    ('ssim_rgb', 1, 'SSIM of the whole frame, averaged over the three channels.'),
    ('psnr_aligned', 1, 'RGB PSNR after RealBlur''s gain and homography alignment, in dB.'),
    ('ssim_aligned', 1, 'RGB SSIM after RealBlur''s gain and homography alignment.'),
    ('alignment_success', 1, '1 where that alignment converged. Elsewhere its two are missing.'),
    ('lpips', -1, 'LPIPS-Alex of grey intensities repeated in three channels.'),
    ('lpips_rgb', -1, 'LPIPS-Alex of the whole frame in colour.'),
    ('psnr_interior', 1, 'PSNR without the border, in dB.'),
    ('border_rmse', -1, 'Root mean square error on the border.'),
    ('edge_precision', 1, 'Share of the candidate''s Canny edges near a reference edge.'),
    ('edge_recall', 1, 'Share of the reference''s Canny edges near a candidate edge.'),
    ('edge_f1', 1, 'Harmonic mean of edge precision and recall.'),
    ('envelope_violation', -1, 'Mean excess over the reference''s local range, near edges.'),
    ('gradient_distortion', -1, 'Mean error of gradient magnitudes over the reference''s mean.'),
    ('laplacian_residual', -1, 'Mean error of the Laplacian over the reference''s, near edges.'),
    ('angle_deg', null, 'The kernel''s angle, counter-clockwise on screen, in [-90, 90).'),
    ('length_px', null, 'The kernel''s length; for the local branch, the mean over its tiles.'),
    ('confidence', null, 'The structure tensor''s confidence (equation 16).'),
    ('accepted', null, '1 where the confidence reaches the fallback''s threshold.'),
    ('iterations', null, 'The iteration at which the discrepancy rule stopped.'),
    ('overshoot', null, 'How far the output left [0, 1] before it was clipped.'),
    ('restore_ms', -1, 'Time to restore one frame, estimation included.')
),

per_detector (suffix, direction, description) as (
    values
    ('keypoints', null, 'keypoints in the candidate.'),
    ('matches', 1, 'matches to the reference that pass the ratio test.'),
    ('inliers', 1, 'RANSAC inliers; zero where the fit failed.'),
    ('inlier_ratio', 1, 'inliers over matches; zero without matches.'),
    ('q_norm', 1, 'inliers over the smaller keypoint count (equation 18), unclipped.'),
    ('q_distinct', 1, 'q_norm counting each reference keypoint once, so at most 1.'),
    ('success', 1, 'geometry success: 1 where a model came back.'),
    ('q_norm_given_success', 1, 'q_norm on the images where the blurred input''s fit succeeded.'),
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

detectors (detector) as (
    values ('orb'), ('sift')
)

select
    metric,
    direction,
    description
from plain
union all
select
    d.detector || '_' || p.suffix as metric,
    p.direction,
    upper(d.detector) || ' ' || p.description as description
from detectors as d
cross join per_detector as p
