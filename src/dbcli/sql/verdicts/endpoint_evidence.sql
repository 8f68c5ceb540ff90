-- One row per stage, contrast and endpoint: its test and the verdict. `verdicts` and `answers` pick
-- their rows from these, and `endpoint_tests` describes the test's columns.
--   mean: The mean of the groups' changes.
--   ci_low: The lower end of the median's interval, from order statistics. Null with few groups.
--   ci_high: Its upper end.
--   p_value: Exact and two-sided: the sign test's, or with few groups the rank test's of the runs.
--   mde: The least shift of the groups' changes that would get a verdict. Null with few groups.
with judged as materialized (
    select
        t.*,
        e.* exclude (metric, direction, pairs_stage),
        not coalesce(
            list_has_any(g.methods, [t.method, t.baseline, 'placebo']) or g.unreadable
            or (g.untested and t.scope = 'recordings'),
            false
        ) as complete,
        case
            when not complete then 'results incomplete'
            when t.method = 'placebo' then 'the placebo sets the jitter'
            when t.n_runs < t.runs_needed
                then format(
                    'too few groups for the sign test, and too few runs: {} of {}',
                    t.n_runs, t.runs_needed
                )
            when t.better_groups + t.worse_groups = 0 then 'no group changed by more than noise'
            when t.scope = 'recordings' and greatest(t.better_groups, t.worse_groups) < t.n_groups
                then 'not every recording changed the same way'
            when t.scope = 'recordings' and not t.significant then 'within the noise between runs'
            when not t.significant then 'too few groups changed alike, beyond noise'
            when t.side * t.direction * t.mean < 0
                then
                    if(t.side > 0, 'the losses outweigh the gains', 'the gains outweigh the losses')
        end as doubt
    from endpoint_tests as t
    inner join endpoints as e using (metric)
    left join stage_gaps as g using (study, stage, dataset)
),

-- A loss against another method is that method's gain, and is withheld on the same grounds.
vetoes as (
    select
        j.study,
        j.stage,
        j.dataset,
        j.method,
        j.baseline,
        j.metric,
        if(j.side > 0, '', 'as for its baseline, ') || coalesce(
            min('it hurts at ' || h.endpoint) filter (where h.doubt is null and h.side != j.side),
            min(f.fault),
            min('the results at ' || h.endpoint || ' are incomplete') filter (where not h.complete)
        ) as veto,
        count(h.metric) = 0 and j.question != 'pixels' as unchecked
    from judged as j
    left join judged as h
        on
            j.study = h.study and j.dataset = h.dataset and j.method = h.method
            and j.baseline = h.baseline and j.question = h.question
            and h.truth_checked and (not j.truth_checked or j.detector = h.detector)
    left join method_faults as f
        on
            j.study = f.study and j.dataset = f.dataset
            and f.method = if(j.side > 0, j.method, j.baseline)
            and j.question = f.question and coalesce(j.detector = f.detector, true)
    where j.doubt is null and (j.side > 0 or j.baseline != 'blur')
    group by j.study, j.stage, j.dataset, j.method, j.baseline, j.metric, j.side, j.question
)

select
    j.study,
    j.stage,
    j.dataset,
    j.method,
    j.baseline,
    j.metric,
    j.direction,
    j.scope,
    j.n_items,
    j.n_groups,
    j.effect,
    j.mean,
    j.better_groups,
    j.worse_groups,
    j.worst_group,
    j.jitter,
    j.groups_needed,
    j.n_runs,
    j.p_value,
    j.significant,
    j.ci_low,
    j.ci_high,
    j.mde,
    j.runs_needed,
    j.endpoint,
    j.endpoint_order,
    j.question,
    j.detector,
    j.quantity,
    j.truth_checked,
    j.complete,
    case
        when coalesce(j.doubt, v.veto) is not null then 'inconclusive'
        when j.side > 0 then 'helps'
        else 'hurts'
    end as verdict,
    coalesce(j.doubt, v.veto, format(
        '{} of {} {} got {}{}', greatest(j.better_groups, j.worse_groups), j.n_groups, j.scope,
        if(j.side > 0, 'better', 'worse'), if(v.unchecked, ', with no truth to check it', '')
    )) as reason
from judged as j
left join vetoes as v using (study, stage, dataset, method, baseline, metric)
