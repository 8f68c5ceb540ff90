-- One row per item, method and seed on which the plan and the study's settings disagree.
--   fault: What is wrong.
with excused as (
    select
        a.study,
        a.stage,
        a.dataset,
        a.method,
        list(distinct l.measure) as measures
    from asked_methods as a
    inner join left_out as l using (study, stage, dataset)
    where coalesce(l.method, a.method) = a.method
    group by all
),

recordings as (
    select
        *,
        exposure_ms = 0 and has_reference is null as unreferenced,
        fx is null or n_posed = 0 as unposed
    from sequences
),

asked as (
    select
        a.study,
        a.stage,
        a.dataset,
        i.item_id,
        a.method,
        a.seed,
        -- These may have nothing to do: a switched-off model, an aligned set, a grid of one, a pair
        -- without a partner, a set with references, a recording without a camera or poses.
        list_filter(a.measures, lambda m: not list_contains(
            ['lpips', 'aligned', 'match_grid', 'drift'] || coalesce(x.measures, [])
            || if(q.item_id is null, ['net_matches'], [])
            || if(q.unposed, ['relative_pose'], []), m
        )) as measures,
        -- A sequence's frames are measured only against a reference.
        a.stage = 'odometry'
        and (a.method = 'sharp' or q.unreferenced or x.measures is not null) as steps_only,
        -- The validation side is planned only once the settings are locked.
        a.stage = 'stopping' and m.split = 'validation' and not e.finished as may_wait
    from asked_methods as a
    inner join enrolments as e using (study, stage, dataset)
    left join excused as x using (study, stage, dataset, method)
    inner join items as i using (dataset)
    left join subset_members as m using (study, dataset, item_id)
    left join recordings as q using (dataset, item_id)
    where
        (m.split is not null or not a.subset_only or q.item_id is not null)
        -- A pair that is in no stretch has been trimmed.
        and (q.item_id is not null or a.dataset not in (select c.dataset from stretches as c) or (
            a.study, a.dataset, i.item_id
        ) in (select (c.study, c.dataset, c.item_id) from stretches as c))
        and (q.problem is null or a.stage = 'odometry')
        and (q.n_frames is distinct from 0) -- A ground truth without images has only runs.
        and (a.method != 'sharp' or q.unreferenced is not true)
),

planned as (
    select
        study,
        stage,
        dataset,
        item_id,
        method,
        seed,
        list(distinct measure) as measures
    from plan
    where
        stage != 'calibration' and method != 'oracle_candidate'
        and not starts_with(measure, 'tracker_')
    group by all
)

select
    coalesce(a.study, p.study) as study,
    coalesce(a.stage, p.stage) as stage,
    coalesce(a.dataset, p.dataset) as dataset,
    coalesce(a.item_id, p.item_id) as item_id,
    coalesce(a.method, p.method) as method,
    coalesce(a.seed, p.seed) as seed,
    case
        when a.study is null then 'planned, but not in the study'
        when p.study is null and not a.may_wait and len(a.measures) > 0 then 'not planned'
        when not (a.steps_only or list_has_all(p.measures, a.measures))
            then 'a measure is not planned'
    end as fault
from asked as a
full join planned as p
    on
        a.study = p.study and a.stage = p.stage and a.dataset = p.dataset and a.item_id = p.item_id
        and a.method = p.method and a.seed is not distinct from p.seed
where fault is not null
