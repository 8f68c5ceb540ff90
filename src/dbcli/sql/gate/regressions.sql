-- One row per row of `answers`, as `dbcli gate` judges it before any tolerance, and one for each
-- row of `tracker_gaps` and of `measure_answers`.
--   outcome: `regression`; `lost`, for a recording; `blind`, where no regression could have been
--     seen; `skipped`, where the data or the study cannot answer the question; else `passed`.
--   loss: The larger of the effect's and the mean's loss, in the metric's unit. A gain is negative.
--     Null where it lies in lost runs, which have no such unit.
with asked as (
    select * from answers -- noqa: AM04
    union all by name
    select * from tracker_gaps
    union all by name
    select * from measure_answers
),

-- Until the input is measured, its results cannot show that the data allows no answer.
unfinished as (
    select distinct
        q.study,
        q.dataset as stored_dataset,
        q.question,
        q.stage
    from question_metrics as q
    inner join pending as p using (study, dataset, stage)
    where q.metric is null and p.method = 'blur' and p.setting = 'primary'
),

weighed as (
    select
        a.*,
        m.label,
        m.unit,
        m.decimals,
        l.newly_lost,
        u.stage as unfinished_stage,
        if(l.more_lost, null, greatest(-m.direction * a.effect, -m.direction * a.mean)) as loss,
        -- The placebo shows the noise of the input's few matches. Larger counts have more.
        greatest(if(a.scope = 'scenes', 2, 1) * e.noise_floor, e.count_noise, 0) + 1e-9 as noise,
        -- A few ruined scenes do not move a sign test, but they move the mean beyond noise.
        a.reason_code = 'losses_outweigh' or coalesce(if(
            a.tracker is null, -m.direction * a.mean > noise, m.direction * a.mean < 0 and l.apart
        ), false) as outweighed
    from asked as a
    left join unfinished as u using (study, stored_dataset, question)
    left join metrics as m using (metric)
    left join endpoint_evidence as e
        on
            a.study = e.study and a.stored_dataset = e.dataset and a.method = e.method
            and a.baseline = e.baseline and a.metric = e.metric and is_question_stage(e.stage)
    left join recording_losses as l
        on
            a.study = l.study and a.stored_dataset = l.dataset and a.method = l.method
            and a.baseline = l.baseline and a.question = 'trajectory'
            and a.tracker is not distinct from l.tracker
)

select
    study,
    dataset,
    stored_dataset,
    exposure_ms,
    tracker,
    method,
    baseline,
    question,
    metric,
    label,
    unit,
    decimals,
    verdict,
    scope,
    effect,
    mean,
    loss,
    case
        when metric is null and unfinished_stage is null and reason_code != 'not_run' then 'skipped'
        when verdict is null or not complete then 'blind'
        when newly_lost is not null then 'lost'
        when reason_code in ('too_few_runs', 'too_few_shared') then 'blind'
        when verdict = 'hurts' or outweighed then 'regression'
        else 'passed'
    end as outcome,
    case
        when metric is null and unfinished_stage is not null
            then format('the stage {} has not finished; compute the study again', unfinished_stage)
        when outcome = 'lost' then newly_lost || ' is newly lost'
        when outcome = 'regression' and verdict != 'hurts'
            then reason_words('losses_outweigh', null) || ', most on ' || worst_group
        else reason
    end as reason,
    reason_code,
    n_broken
from weighed
