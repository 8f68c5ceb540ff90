-- One row per image, ungated adaptive branch and label (section 3.6). The labels are PSNR and LPIPS
-- in the restoration stage, and ORB's q_norm in the feature stage.
--   change: The metric's change from the blurred input.
--   gain: Whether it changed in the better direction: the positive class.
with outputs as (
    select
        *,
        max(if(metric = 'confidence', value, null))
            over (partition by study, stage, dataset, item_id, method) as confidence,
        value - max(if(method = 'blur', value, null))
            over (partition by study, stage, dataset, item_id, metric) as change
    from cell_values
    where
        stage in ('restoration', 'features') and setting = 'primary'
        and regexp_full_match(method, 'blur|adaptive(_printed)?(_t\d+)?')
        and metric in ('confidence', 'psnr', 'lpips', 'orb_q_norm')
)

select
    o.study,
    o.stage,
    o.dataset,
    o.group_id,
    o.item_id,
    o.method,
    o.metric,
    o.confidence,
    o.change,
    improves(m.direction, o.change) as gain
from outputs as o
inner join metrics as m using (metric)
where
    o.confidence is not null and o.change is not null
    and if(o.stage = 'features', o.metric = 'orb_q_norm', o.metric in ('psnr', 'lpips'))
