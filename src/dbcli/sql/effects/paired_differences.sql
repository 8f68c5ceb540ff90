-- One row per item, seed and contrast: the method's value minus the baseline's on the same item.
-- Angles wrap, so their differences would mislead, and they are left out.
--   baseline_seed: The baseline's seed, where it has seeds.
with measured as not materialized ( -- Named once, so that a connection binds it once.
    select
        v.*,
        s.method is not null as in_sample
    from measurements as v
    left join partly_scored_methods as s using (study, stage, dataset, method)
    where v.metric != 'angle_deg'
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
),

-- The means of a sampled method and of one that has every frame are over different frames.
whole as (
    select
        m.* exclude (value),
        b.seed as baseline_seed,
        m.value - b.value as difference,
        m.in_sample != b.in_sample as differ_in_frames
    from asking as m
    inner join asked as b using (study, stage, dataset, item_id, setting, metric)
    where m.baseline = b.method and m.method != m.baseline
)

select
    w.study,
    w.stage,
    w.dataset,
    w.group_id,
    w.item_id,
    w.method,
    w.baseline,
    w.seed,
    w.baseline_seed,
    w.setting,
    w.metric,
    if(w.differ_in_frames, s.difference, w.difference) as difference
from whole as w
left join shared_frame_differences as s
    on
        (w.study, w.stage, w.dataset, w.item_id, w.method, w.baseline, w.setting, w.metric)
        = (s.study, s.stage, s.dataset, s.item_id, s.method, s.baseline, s.setting, s.metric)
        and w.seed is not distinct from s.seed
        and w.baseline_seed is not distinct from s.baseline_seed
where not w.differ_in_frames or s.difference is not null
