-- One row per study, data set, method, baseline and question: does the method help? `baseline` is
-- `blur`, and each other method of the user's. docs/verdicts.md states the rule. A data set with
-- a list of exposures has these rows for each `exposure_ms`.
--   verdict: `helps`, `hurts` or `inconclusive`. Null where there is no answer; `reason` says why.
--   tracker: The user's tracker, for the rows that it adds at `trajectory`. Else null.
--   recovered: The method's effect as a share of `sharp`'s, where `sharp` beats the input.
--   n_left_out: Frames that equal their reference, or that have no partner with enough true flow.
--   mean: The mean of the scenes' changes. With under six, the mean over all frames.
--   ci_low: The lower end of the median's interval, from order statistics. Null with few groups.
--   ci_high: Its upper end.
--   p_value: Two-sided: the sign test's of scenes, the sign-flip test's of stretches, or the rank
--     test's of a tracker's runs.
--   mde: The least shift of the groups' changes that would get a verdict. Null with few groups.
--   value: The method's mean over the frames that both sides have.
--   n_frames: The frames, pairs of frames or steps that both sides have. Null for a user's tracker.
with evidence as materialized (
    select * from endpoint_evidence
),

methods_asked as (
    select
        study,
        dataset,
        method
    from plan
    where
        is_question_stage(stage) and method not in ('blur', 'placebo')
        and not starts_with(measure, 'tracker_')
    union
    select
        study,
        dataset,
        method
    from study_methods
    inner join study_datasets using (study)
),

asked as (
    select
        a.*,
        c.baseline,
        q.* exclude (study, dataset)
    from methods_asked as a
    inner join judged_contrasts as c using (study, method)
    inner join question_metrics as q using (study, dataset)
    where not (a.method = 'sharp' and q.question = 'pixels')
    union all by name
    select
        study,
        dataset,
        method,
        baseline,
        question,
        stage,
        metric,
        tracker
    from evidence
    where tracker is not null
),

states as (
    select
        study,
        stage,
        dataset,
        method,
        min(reason) as obstacle,
        bool_or(is_sampled) as is_sampled
    from (
        select * from left_out -- noqa: AM04
        union all by name
        select
            *,
            true as is_sampled
        from partly_scored_methods
    ) as noted
    group by all
),

coded as (
    select
        a.*,
        e.* exclude (study, dataset, method, baseline, question, stage, metric, tracker),
        if(s.verdict = 'helps' and coalesce(s.quantity, '') != 'net_anchored', s.effect, null)
            as sharp_effect,
        e.verdict = 'inconclusive' and not starts_with(e.reason_code, 'too_few')
        and s.reason_code in (
            'worse', 'no_change', 'under_the_floor', 'scenes_disagree', 'stretches_disagree',
            'recordings_disagree', 'runs_disagree', 'losses_outweigh', 'gains_outweigh'
        ) as too_mild,
        coalesce(m.obstacle, b.obstacle) as obstacle,
        coalesce(e.reason_code, a.lack_code, case
            when if(m.is_sampled, null, m.obstacle) is not null then 'left_out'
            when if(b.is_sampled, null, b.obstacle) is not null then 'left_out'
            when m.is_sampled or b.is_sampled then 'too_few_shared'
            else 'no_results'
        end) as code
    from asked as a
    left join evidence as e using (study, dataset, method, baseline, stage, metric)
    left join evidence as s
        on
            a.study = s.study and a.dataset = s.dataset and a.stage = s.stage
            and a.metric = s.metric and s.method = 'sharp'
    left join states as m
        on (a.study, a.stage, a.dataset, a.method) = (m.study, m.stage, m.dataset, m.method)
    left join states as b
        on (a.study, a.stage, a.dataset, a.baseline) = (b.study, b.stage, b.dataset, b.method)
)

select
    c.study,
    coalesce(x.named_as, c.dataset) as dataset,
    c.method,
    c.baseline,
    c.question,
    c.verdict,
    c.scope,
    c.metric,
    c.effect,
    c.ci_low,
    c.ci_high,
    c.better_groups,
    c.n_groups,
    c.worst_group,
    concat(
        coalesce(c.reason, c.lack, reason_words(c.code, c.obstacle)),
        if(
            c.too_mild,
            '; even the sharp frames do not beat the input here, so the blur is too mild'
            || if(c.scope = 'scenes', ' or the groups too few', ' or the recording too short'), ''
        )
    ) as reason,
    c.mean,
    c.worse_groups,
    c.n_items,
    c.n_left_out,
    c.p_value,
    if(c.significant, null, c.mde) as mde,
    if(c.significant or c.verdict is null, null, c.groups_needed) as groups_needed,
    if(c.baseline = 'blur', c.effect / nullif(c.sharp_effect, 0), null) as recovered,
    c.complete,
    c.tracker,
    x.exposure_ms,
    c.dataset as stored_dataset,
    c.code as reason_code,
    c.baseline_value,
    c.value,
    c.n_units,
    c.better_units,
    c.worse_units,
    c.n_frames,
    b.n_broken
from coded as c
left join exposures as x using (dataset)
left join broken_counts as b using (study, dataset, method)
