-- One row per endpoint that gets a verdict. A method's cells on a data set are corrected for all
-- the endpoints that such a set can have, whether or not they have been computed.
--   pairs_stage: The stage that measures it on pairs; null where it needs an RGB-D sequence.
with listed (endpoint_order, metric, endpoint, pairs_stage) as (
    values
    (1, 'psnr', 'PSNR', 'restoration'),
    (2, 'ssim', 'SSIM', 'restoration'),
    (3, 'lpips', 'LPIPS', 'restoration'),
    (4, 'orb_inliers', 'ORB inliers', 'features'),
    (5, 'sift_inliers', 'SIFT inliers', 'features'),
    (6, 'orb_q_distinct', 'ORB q_norm', 'features'),
    (7, 'sift_q_distinct', 'SIFT q_norm', 'features'),
    (8, 'orb_success', 'ORB success', 'features'),
    (9, 'sift_success', 'SIFT success', 'features'),
    (10, 'orb_ate_rmse_m', 'ORB ATE', null),
    (11, 'sift_ate_rmse_m', 'SIFT ATE', null)
)

select
    l.metric,
    l.endpoint,
    l.endpoint_order,
    m.direction,
    l.pairs_stage
from listed as l
inner join metrics as m using (metric)
