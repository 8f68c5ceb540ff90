-- One row per stage, contrast, endpoint and unit: the unit's change from the baseline, on the
-- frames that both sides have. The unit is the scene, or with under six of those the stretch.
--   stretch: The stretch within its group, from 1. Null for a scene, and for a value of a whole
--     recording, such as an ATE.
--   items: The pairs or the recording that it lies in.
--   change: The mean change over its frames, pairs of frames or steps.
--   baseline_value: The baseline's mean over the same.
--   seed_changes: The change under each seed. The placebo's are the yardstick.
with judged as materialized (
    select
        j.*,
        s.stretch
    from judged_values as j
    left join stretches as s
        on
            j.study = s.study and j.dataset = s.dataset and j.item_id = s.item_id
            and j.part is not distinct from s.part
),

asking as (
    select
        j.*,
        c.baseline
    from judged as j
    inner join judged_contrasts as c using (study, method)
),

paired as materialized (
    select
        m.*,
        b.value as baseline_value
    from asking as m
    inner join judged as b
        on
            m.study = b.study and m.stage = b.stage and m.dataset = b.dataset
            and m.item_id = b.item_id and m.metric = b.metric and m.baseline = b.method
            and m.part is not distinct from b.part and m.partner is not distinct from b.partner
),

scopes as (
    select
        study,
        stage,
        dataset,
        method,
        baseline,
        metric,
        count(distinct group_id) >= least_units() as has_scenes
    from paired
    group by all
),

by_seed as (
    select
        * exclude (item_id, part, partner, value, baseline_value, stretch),
        if(has_scenes, null, stretch) as stretch,
        list(item_id) as items,
        count(*) as n_frames,
        exact_mean(value - baseline_value) as change,
        exact_mean(baseline_value) as baseline_value
    from paired
    inner join scopes using (study, stage, dataset, method, baseline, metric)
    group by all
)

select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    if(has_scenes, 'scenes', 'recordings') as scope,
    group_id,
    stretch,
    list_sort(list_distinct(flatten(list(items)))) as items,
    max(n_frames) as n_frames,
    exact_mean(change) as change,
    exact_mean(baseline_value) as baseline_value,
    list(change order by seed) filter (where seed is not null) as seed_changes
from by_seed
group by all
