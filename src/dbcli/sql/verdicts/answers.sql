-- One row per study, data set, method, baseline and question: does the method help? `baseline` is
-- `blur`, and each other method of the user's. docs/verdicts.md states the rule. A data set with
-- a list of exposures has these rows for each `exposure_ms`.
--   verdict: `helps`, `hurts` or `inconclusive`. Null where there is no answer; `reason` says why.
--   tracker: The user's tracker, for the rows that it adds at `trajectory`. Else null.
--   recovered: The method's effect as a share of `sharp`'s, where `sharp` beats the input.
--   n_left_out: Frames that equal their reference, or that have no partner with enough true flow.
--   mean: The mean of the groups' changes.
--   ci_low: The lower end of the median's interval, from order statistics. Null with few groups.
--   ci_high: Its upper end.
--   p_value: Exact and two-sided: the sign test's, or with few groups the rank test's of the runs.
--   mde: The least shift of the groups' changes that would get a verdict. Null with few groups.
with evidence as materialized (
    select * from endpoint_evidence
),

asked as (
    select
        study,
        dataset,
        method
    from plan
    where
        stage in ('pixels', 'two_view', 'tracking') and method not in ('blur', 'placebo')
        and measure not in ('tracker_run', 'tracker_errors')
    union
    select
        study,
        dataset,
        method
    from study_methods
    inner join study_datasets using (study)
),

ceilings as (
    select * from evidence
    where method = 'sharp' and complete and coalesce(n_runs >= runs_needed, true)
)

select
    a.study,
    coalesce(x.named_as, a.dataset) as dataset,
    a.method,
    c.baseline,
    q.question,
    e.verdict,
    e.scope,
    q.metric,
    e.effect,
    e.ci_low,
    e.ci_high,
    e.better_groups,
    e.n_groups,
    e.worst_group,
    coalesce(
        e.reason || if(
            e.verdict = 'inconclusive' and s.verdict != 'helps',
            '; even the sharp frames do not beat the input here, so the blur is too mild'
            || if(e.scope = 'scenes', ' or the groups too few', ''), ''
        ),
        q.lack,
        (
            select min(l.reason) from left_out as l
            where
                l.study = a.study and l.stage = q.stage and l.dataset = a.dataset
                and l.method in (a.method, c.baseline)
        ),
        'the method or its baseline has no results here'
    ) as reason,
    e.mean,
    e.worse_groups,
    e.n_items,
    q.n_left_out,
    e.p_value,
    if(e.significant, null, e.mde) as mde,
    if(e.significant, null, e.groups_needed) as groups_needed,
    if(
        c.baseline = 'blur' and s.verdict = 'helps' and s.quantity != 'net_anchored',
        e.effect / s.effect, null
    ) as recovered,
    e.complete,
    null::varchar as tracker,
    x.exposure_ms,
    a.dataset as stored_dataset
from asked as a
inner join judged_contrasts as c using (study, method)
inner join question_metrics as q using (study, dataset)
left join exposures as x using (dataset)
left join evidence as e using (study, dataset, method, baseline, stage, metric)
left join ceilings as s using (study, dataset, stage, metric)
where not (a.method = 'sharp' and q.question = 'pixels')
union all by name
select * from tracker_answers -- noqa: AM04
