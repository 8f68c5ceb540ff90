-- One row per study, data set, contrast and metric of a user's measure that has a better direction,
-- in the form of `answers`. The metric's name stands for the question.
--   verdict: Null where a side has no values.
with contrasts as (
    select distinct
        study,
        dataset,
        stored_dataset,
        exposure_ms,
        method,
        baseline,
        n_broken
    from answers
    where method != 'sharp'
),

asked as (
    select
        c.*,
        coalesce(d.metric, m.user_measure) as metric,
        exists(
            select 1 from plan as p
            where
                p.study = c.study and p.dataset = c.stored_dataset
                and p.measure = 'user:' || m.user_measure
        ) as is_planned
    from contrasts as c
    inner join user_measures as m using (study)
    left join user_metrics as d using (study, user_measure)
    where m.better is not null
)

select
    a.study,
    a.dataset,
    a.stored_dataset,
    a.exposure_ms,
    a.method,
    a.baseline,
    a.metric as question,
    a.metric,
    e.verdict,
    e.scope,
    e.effect,
    e.mean,
    e.worst_group,
    e.complete,
    a.n_broken,
    coalesce(e.reason_code, 'no_results') as reason_code,
    coalesce(e.reason, reason_words('no_results', null)) as reason
from asked as a
left join endpoint_evidence as e
    on
        a.study = e.study and a.stored_dataset = e.dataset and a.method = e.method
        and a.baseline = e.baseline and a.metric = e.metric
where a.is_planned
