-- One row per method and seed that a study's settings ask of a stage and data set. It is read
-- from the settings and never from the plan, so that the plan can be held against it.
--   subset_only: Whether it runs on the subset's pairs only.
--   measures: The measures that the plan must hold for it.
with trackers as (
    select
        study,
        list(detector order by detector) as detectors
    from study_trackers
    group by study
),

one_seed as (
    select dataset from datasets
    where all_placebo_seeds is null
),

scopes as (
    select
        e.study,
        e.stage,
        e.dataset,
        e.finished,
        t.detectors,
        s.config::json as config,
        (s.config::json -> 'stages') -> e.stage as definition,
        -- Without a synthetic exposure, frames have a sharp reference only if one was recorded.
        e.dataset not in (
            select dataset from sequences
            where exposure_ms = 0 and has_reference is null
        ) as has_reference
    from enrolments as e
    inner join studies as s using (study)
    inner join trackers as t using (study)
),

labelled as (
    select
        *,
        unnest((definition -> 'methods')::varchar[]) as method,
        true as built_in
    from scopes
    union all
    select
        s.*,
        j.method,
        false as built_in
    from scopes as s
    inner join study_methods as j using (study)
    semi join methods using (method, dataset)
    where
        (s.definition ->> 'user_methods')::boolean
        and (j.answers_only is null or is_question_stage(s.stage))
)

select
    study,
    stage,
    dataset,
    method,
    unnest(case
        when built_in and method = 'placebo'
            then
                list_slice(
                    (config -> '$.seeds.placebo')::bigint[], 1, if(
                        (definition ->> 'repeat')::boolean
                        and dataset in (select o.dataset from one_seed as o), 1, -1
                    )
                )
        when built_in and starts_with(method, 'random') then (config -> '$.seeds.random')::bigint[]
        else [null]
    end) as seed,
    (definition ->> 'sample') = 'subset' or stage = 'stopping'
    or list_contains((config -> '$.subset.only_methods')::varchar[], lower(method)) as subset_only,
    case
        when stage = 'orb_cap' then ['orb_matches']
        when stage != 'odometry' then (definition -> 'measures')::varchar[]
        else
            list_transform(detectors, lambda d: d || '_steps')
            || if(finished, list_transform(detectors, lambda d: d || '_trajectory'), [])
            || if(has_reference and method != 'sharp', definition ->> '$.measures[*]', [])
    end as measures
from labelled
where
    (has_reference or method != 'sharp')
    and not (built_in and (study, method) in (select (t.study, t.method) from taken_labels as t))
