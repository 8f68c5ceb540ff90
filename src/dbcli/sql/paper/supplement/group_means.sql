-- One row per sequence or scene and principal contrast: PSNR and LPIPS over all pairs, and q_norm
-- on the feature sample (sections 3.6 and 4.2).
--   mean: The mean of the group's item effects.
with q_norms as (
    select metric from metrics
    where quantity = 'q_norm'
),

principal as (
    -- One filter with `or` would be applied only after every metric had been paired.
    select * from group_effects
    where stage = 'restoration' and metric in ('psnr', 'lpips')
    union all
    select * from group_effects
    semi join q_norms using (metric)
    where stage = 'features'
)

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
from principal
where setting = 'primary'
