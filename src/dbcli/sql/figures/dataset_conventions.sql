-- One row per study and data set: the PSNR and SSIM that its leaderboard shows. A public set has
-- its papers'. Any other has BasicSR's, or RealBlur's where its pairs are unaligned.
with unaligned as (
    select
        study,
        dataset
    from plan
    where stage = 'pixels' and measure = 'aligned'
    group by all
)

select
    s.study,
    s.dataset,
    r.public_set,
    coalesce(r.psnr_metric, if(u.study is null, 'psnr_8bit', 'psnr_aligned')) as psnr_metric,
    coalesce(r.ssim_metric, if(u.study is null, 'ssim_gaussian', 'ssim_aligned')) as ssim_metric
from study_datasets as s
left join public_sets as r using (dataset)
left join unaligned as u using (study, dataset)
