-- One row per contrast, convolution boundary and metric on whole frames of the subset: full PSNR,
-- valid-interior PSNR and border RMSE (sections 3.7 and 4.4).
--   boundary: `zero` or `reflect`.
select
    e.study,
    e.dataset,
    e.method,
    e.baseline,
    if(e.setting = 'primary', s.boundary, split_part(e.setting, '=', 2)) as boundary,
    e.metric,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high,
    e.median,
    e.iqr,
    e.improved_items,
    e.improved_groups
from bootstrap_effects as e
inner join stages as s using (study, stage)
where e.stage = 'boundary' and regexp_full_match(e.setting, 'primary|boundary=\w+')
