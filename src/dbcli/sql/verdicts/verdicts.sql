-- One row per study, data set, method and endpoint: whether the method helps, against `blur`.
-- A cell that has not been computed and analysed has no row. docs/verdicts.md states the rule.
--   verdict: `helps`, `hurts` or `inconclusive`.
--   ci_low: The lower end of an interval that holds jointly for all of a method's endpoints. Null
--     with too few groups, or where they all changed by the same amount.
--   ci_high: Its upper end. The change in a proportion is kept within ±1.
--   p_value: Two-sided, from a t-test on group means that allows for skew.
--   p_adjusted: That times the number of endpoints (9 for pairs, 11 for RGB-D), at most 1.
--   jitter: The largest absolute effect among the placebo's seeds; null where the stage has none.
--   reason: Why the verdict is what it is.
--   mde: For an inconclusive cell, the smallest effect that would get a verdict with the study's
--     power. Null where there is no interval.
--   groups_needed: For an inconclusive cell, about how many groups would detect the observed
--     effect with that power. Null where more groups are not what it lacks.
with restoration as (
    -- Read from the settings, so that computing a further stage never moves a cell.
    select
        study,
        (config::json ->> '$.stages.restoration.methods[*]') as methods,
        (config::json ->> '$.stages.restoration.user_methods')::boolean as user_methods
    from studies
    where list_contains(config::json ->> '$.stages.restoration.measures[*]', 'psnr')
),

cells as (
    select
        e.*,
        coalesce(m.lowest = 0 and m.highest = 1, false) as is_proportion,
        case
            when not e.complete then 'results incomplete'
            when e.method = 'placebo' then 'the placebo sets the jitter'
            when e.n_groups < e.least_groups
                then format('too few groups: {} of at least {}', e.n_groups, e.least_groups)
            when e.effect = 0 and e.ci_low is null then 'no change in any group'
            when abs(e.effect) <= e.jitter then 'within the placebo''s jitter'
            when not e.significant and e.ci_low is null then 'too few groups, all changed alike'
            when not e.significant then 'the interval includes zero'
        end as doubt
    from endpoint_evidence as e
    inner join metrics as m using (metric)
    left join restoration as r using (study)
    left join study_methods as u using (study, method)
    where not coalesce(
        e.stage = 'features' and e.metric = 'psnr'
        and if(u.method is null, list_contains(r.methods, e.method), r.user_methods),
        false
    )
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    case
        when doubt is not null then 'inconclusive'
        when direction * effect > 0 then 'helps'
        else 'hurts'
    end as verdict,
    endpoint,
    endpoint_order,
    n_items,
    n_groups,
    effect,
    if(is_proportion and ci_low < -1, -1, ci_low) as ci_low,
    if(is_proportion and ci_high > 1, 1, ci_high) as ci_high,
    p_value,
    p_adjusted,
    jitter,
    coalesce(doubt, if(ci_low is null, 'all groups changed alike', 'the interval excludes zero'))
        as reason,
    if(doubt is not null and mde is not null, greatest(mde, jitter), null) as mde,
    if(doubt is not null and not significant and method != 'placebo', groups_needed, null)
        as groups_needed,
    complete
from cells
