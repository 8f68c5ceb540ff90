-- One row per sequence or scene and principal contrast: PSNR and LPIPS over all pairs, and q_norm
-- on the feature sample (sections 3.6 and 4.2).
--   mean: The mean of the group's item effects.
select
    study,
    stage,
    dataset,
    metric,
    method,
    baseline,
    group_id,
    n_items,
    mean
from group_effects
inner join metrics using (metric)
where
    stage in ('restoration', 'features') and setting = 'primary'
    and if(stage = 'features', quantity = 'q_norm', metric in ('psnr', 'lpips'))
