-- One row per row of `answers`, as `dbcli gate` judges it before any tolerance, and one for each
-- tracker with runs of the baseline and none of the method.
--   outcome: `regression`; `lost`, for a recording; `blind`, where no regression could have been
--     seen; `skipped`, where the data or the study cannot answer the question; else `passed`.
--   loss: The larger of the median's and the mean's loss, in the metric's unit. A gain is negative.
with evidence as materialized (
    select * from endpoint_evidence
),

answered as materialized (
    select * from answers
),

unanswered as (
    select distinct
        r.study,
        x.named_as as dataset,
        r.dataset as stored_dataset,
        x.exposure_ms,
        r.tracker,
        a.method,
        r.method as baseline,
        'trajectory' as question,
        r.tracker || '_ate_rmse_m' as metric,
        a.method || ' has no runs' as reason
    from tracker_recordings as r
    inner join exposures as x using (dataset)
    inner join answered as a on r.study = a.study and r.method = a.baseline
    where not exists (
        select 1 from answered as o
        where
            o.study = r.study and o.stored_dataset = r.dataset and o.tracker = r.tracker
            and o.method = a.method and o.baseline = r.method
    )
),

asked as (
    select * from answered -- noqa: AM04
    union all by name
    select * from unanswered
),

weighed as (
    select
        a.*,
        m.label,
        m.unit,
        m.decimals,
        l.newly_lost,
        greatest(-m.direction * a.effect, -m.direction * a.mean) as loss,
        -- A few ruined scenes do not move a sign test, but they move the mean beyond noise.
        starts_with(a.reason, 'the losses outweigh') or coalesce(if(
            a.tracker is null, -m.direction * a.mean > 2 * coalesce(e.jitter, 0) + 1e-9,
            a.mean > 0 and l.apart
        ), false) as outweighed
    from asked as a
    left join metrics as m using (metric)
    left join evidence as e
        on
            a.study = e.study and a.stored_dataset = e.dataset and a.method = e.method
            and a.baseline = e.baseline and a.metric = e.metric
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
        when metric is null and not contains(reason, 'has not run') then 'skipped'
        when verdict is null or not complete then 'blind'
        when newly_lost is not null then 'lost'
        when contains(reason, 'too few runs') then 'blind'
        when verdict = 'hurts' or outweighed then 'regression'
        else 'passed'
    end as outcome,
    case
        when outcome = 'lost' then newly_lost || ' is newly lost'
        when outcome = 'regression' and verdict != 'hurts'
            then 'the losses outweigh the gains, most on ' || worst_group
        else reason
    end as reason
from weighed
