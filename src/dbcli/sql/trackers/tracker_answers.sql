-- One row per data set, user's tracker, method and baseline: the question `trajectory`, by ATE.
-- These are rows of `answers`, and docs/slam.md states the rule.
--   verdict: `helps`, `hurts` or `inconclusive`. Null where there is no answer; `reason` says why.
--   effect: The median over the recordings of the change in median ATE, without the lost runs.
--   recovered: The method's effect as a share of `sharp`'s, where `sharp` beats the input.
--   mean: The mean of the recordings' changes.
--   ci_low: The lower end of the median's interval. Null with few recordings, or a lost one.
--   ci_high: Its upper end.
--   p_value: Exact and two-sided: the sign test's, or with few groups the rank test's of the runs.
--   complete: Whether both sides have runs on the same recordings, and all of those are scored.
with limits as materialized (
    select * from sign_limits
    where study in (select t.study from trackers as t)
),

tested as (
    select
        c.*,
        l.critical,
        (s.config ->> '$.statistics.alpha')::double as alpha,
        if(c.n_groups >= 6, 'scenes', 'recordings') as scope,
        greatest(c.better_groups, c.worse_groups) as majority,
        if(c.better_groups > c.worse_groups, 1, -1) as side,
        c.unpaired is null and c.n_pending = 0 and t.p_value is not null
        and c.dataset not in (
            select q.dataset from sequences as q
            where q.problem is not null
        ) as complete,
        if(scope = 'scenes', least(1, 2 * binomial_tail(majority, c.n_groups, 0.5)), t.p_value)
            as p_value
    from tracker_counts as c
    inner join studies as s using (study)
    left join limits as l using (study, n_groups)
    left join tracker_tests as t using (study, dataset, tracker, method, baseline)
),

judged as materialized (
    select
        *,
        case
            when not complete then coalesce(unpaired, 'results incomplete')
            when misfit is not null then misfit
            when n_all_lost = n_groups then 'every run of both is lost'
        end as lack,
        case
            when scope = 'recordings' and least_p > alpha
                then format(
                    'too few groups for the sign test, and too few runs: {} of {}',
                    n_runs, runs_needed(n_groups, alpha)
                )
            when majority = 0 then 'no group changed by more than noise'
            when scope = 'recordings' and majority < n_groups
                then 'not every recording changed the same way'
            when scope = 'recordings' and p_value > alpha then 'within the noise between runs'
            when round(p_value, 12) > alpha then 'too few groups changed alike, beyond noise'
            when side * (newly_lost - rescued) > 0 or (side * more_lost >= 0 and side * mean > 0)
                then if(side > 0, 'the losses outweigh the gains', 'the gains outweigh the losses')
            when side > 0 then own_fault
            when baseline != 'blur' then 'as for its baseline, ' || other_fault
        end as doubt,
        case
            when lack = 'results incomplete' then 'inconclusive'
            when lack is not null then null
            when doubt is not null then 'inconclusive'
            else if(side > 0, 'helps', 'hurts')
        end as verdict
    from tested
),

ceilings as (
    select * from judged
    where method = 'sharp' and lack is null and (scope = 'scenes' or least_p <= alpha)
)

select
    j.study,
    coalesce(x.named_as, j.dataset) as dataset,
    j.method,
    j.baseline,
    'trajectory' as question,
    j.tracker,
    j.verdict,
    j.scope,
    j.tracker || '_ate_rmse_m' as metric,
    if(j.lack is null, j.effect, null) as effect,
    if(j.lack is null, j.changes[j.n_groups + 1 - j.critical], null) as ci_low,
    if(j.lack is null, j.changes[j.critical], null) as ci_high,
    j.better_groups,
    j.n_groups,
    j.worst_group,
    coalesce(j.lack, concat(
        coalesce(j.doubt, format(
            '{} of {} {} got {}', j.majority, j.n_groups, j.scope, if(j.side > 0, 'better', 'worse')
        )),
        '; most runs are newly lost on ' || nullif(j.newly_lost, 0) || ' of ' || j.n_groups,
        if(
            j.verdict = 'inconclusive' and s.verdict != 'helps'
            and s.doubt is distinct from coalesce(s.own_fault, ''),
            '; even the sharp frames do not beat the input here, so the blur is too mild'
            || if(j.scope = 'scenes', ' or the groups too few', ''), ''
        )
    )) as reason,
    if(j.lack is null, j.mean, null) as mean,
    j.worse_groups,
    j.n_groups as n_items,
    if(j.lack is null, j.p_value, null) as p_value,
    if(j.lack is null and j.majority < j.critical, (
        select min(l.n_groups) from limits as l
        where
            l.study = j.study and 2 * j.majority > j.n_groups and l.n_groups <= 1000
            and l.power <= binomial_tail(l.critical, l.n_groups, j.majority / j.n_groups)
    ), null) as groups_needed,
    if(
        j.lack is null and j.baseline = 'blur' and s.verdict = 'helps',
        j.effect / nullif(s.effect, 0), null
    ) as recovered,
    j.complete,
    x.exposure_ms,
    j.dataset as stored_dataset
from judged as j
left join exposures as x using (dataset)
left join ceilings as s using (study, dataset, tracker)
