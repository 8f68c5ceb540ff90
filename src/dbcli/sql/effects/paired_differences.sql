-- One row per item, seed and contrast: the method's value minus the baseline's on the same item.
-- Angles wrap, so their differences would mislead, and they are left out.
--   baseline_seed: The baseline's seed, where it has seeds.
select
    m.study,
    m.stage,
    m.dataset,
    m.group_id,
    m.item_id,
    m.method,
    b.method as baseline,
    m.seed,
    b.seed as baseline_seed,
    m.setting,
    m.metric,
    m.value - b.value as difference
from measurements as m
inner join measurements as b using (study, stage, dataset, item_id, setting, metric)
where b.method = 'blur' and m.method != 'blur'
union all
select
    m.study,
    m.stage,
    m.dataset,
    m.group_id,
    m.item_id,
    m.method,
    c.baseline,
    m.seed,
    b.seed as baseline_seed,
    m.setting,
    m.metric,
    m.value - b.value as difference
from measurements as m
inner join contrasts as c using (study, stage, method)
inner join measurements as b
    on
        m.study = b.study and m.stage = b.stage and m.dataset = b.dataset and m.item_id = b.item_id
        and m.setting = b.setting and m.metric = b.metric and c.baseline = b.method
where m.metric != 'angle_deg'
