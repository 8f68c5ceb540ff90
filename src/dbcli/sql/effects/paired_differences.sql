-- One row per item, seed and contrast: the method's value minus the baseline's on the same item.
-- Angles wrap, so their differences would mislead, and they are left out.
--   baseline_seed: The baseline's seed, where it has seeds.
with measured as not materialized ( -- Named once, so that a connection binds it once.
    select * from measurements
    where metric != 'angle_deg'
),

declared as (
    select
        study,
        stage,
        method,
        list(baseline) as baselines
    from contrasts
    group by all
),

-- Each value is given its baselines first, so that the join below is on its whole key.
asking as (
    select
        m.*,
        unnest(list_append(d.baselines, 'blur')) as baseline
    from measured as m
    left join declared as d using (study, stage, method)
),

-- Few values are a baseline's, so these are the side to hash.
asked as (
    select * from measured
    where method = 'blur' or method in (select baseline from contrasts)
)

select
    m.study,
    m.stage,
    m.dataset,
    m.group_id,
    m.item_id,
    m.method,
    m.baseline,
    m.seed,
    b.seed as baseline_seed,
    m.setting,
    m.metric,
    m.value - b.value as difference
from asking as m
inner join asked as b using (study, stage, dataset, item_id, setting, metric)
where m.baseline = b.method and m.method != m.baseline
