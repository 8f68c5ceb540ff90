-- One row per stored metric whose definition bounds it. Any other need only be finite.
--   lowest: The least value that it can take, less a margin for rounding.
--   highest: The greatest, plus that margin. Null where there is none.
with ranges (names, lowest, highest) as (
    values
    (['psnr', 'psnr_rgb', 'psnr_interior', 'psnr_aligned'], 0, 100),
    (['ssim', 'ssim_rgb', 'ssim_aligned'], -1, 1),
    (['edge_precision', 'edge_recall', 'edge_f1', 'confidence', 'accepted'], 0, 1),
    (['border_rmse', 'envelope_violation'], 0, 1),
    (['lpips', 'gradient_distortion', 'laplacian_residual', 'overshoot', 'restore_ms'], 0, null),
    (['length_px', 'iterations'], 1, null),
    (['angle_deg'], -90, 90)
)

select
    unnest(names) as metric,
    lowest - 1e-6 as lowest,
    highest + 1e-6 as highest
from ranges
