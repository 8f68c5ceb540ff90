-- One row per cell of the report's leaderboards: `scores` for the usual metrics, with the best.
--   heading: The metric's name in the table.
--   metric_order: Its place there.
--   all_items: Whether the method was scored on as many items as any. Only then does it compete.
--   best: Whether no competing method scored better. One that sees the reference never is.
with listed (metric_order, stages, metric, heading) as (
    values
    (1, ['restoration', 'odometry'], 'psnr', 'PSNR'),
    (2, ['restoration'], 'ssim', 'SSIM'),
    (3, ['restoration', 'rgb'], 'psnr_rgb', 'PSNR'),
    (4, ['restoration', 'rgb'], 'ssim_rgb', 'SSIM'),
    (5, ['rgb'], 'psnr_aligned', 'Aligned PSNR'),
    (6, ['rgb'], 'ssim_aligned', 'Aligned SSIM'),
    (7, ['restoration'], 'lpips', 'LPIPS'),
    (7, ['restoration', 'rgb'], 'lpips_rgb', 'LPIPS'),
    (8, ['features'], 'orb_inliers', 'ORB inliers'),
    (9, ['features'], 'sift_inliers', 'SIFT inliers'),
    (10, ['features'], 'orb_q_norm', 'ORB q_norm'),
    (11, ['features'], 'sift_q_norm', 'SIFT q_norm'),
    (12, ['odometry'], 'orb_ate_rmse_m', 'ORB ATE (m)'),
    (13, ['odometry'], 'sift_ate_rmse_m', 'SIFT ATE (m)')
),

cells as (
    select
        s.*,
        l.heading,
        l.metric_order,
        m.direction,
        s.n_items = max(s.n_items) over (partition by s.study, s.stage, s.dataset, s.metric)
            as all_items,
        if(all_items and not r.reference_assisted, m.direction * s.mean, null) as merit
    from scores as s
    inner join listed as l on s.metric = l.metric and list_contains(l.stages, s.stage)
    inner join metrics as m on s.metric = m.metric
    inner join report_methods as r on s.study = r.study and s.method = r.method
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    heading,
    metric_order,
    direction,
    n_items,
    mean,
    all_items,
    coalesce(merit = max(merit) over (partition by study, stage, dataset, metric), false) as best
from cells
