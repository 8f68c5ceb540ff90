-- One row per study, data set with several exposures, method, baseline and question: the least
-- exposure at which the method helps. Each exposure is a test of its own, at the study's level.
--   dataset: The name that the user gave it.
--   tracker: The user's tracker, for the rows that it adds at `trajectory`. Else null.
--   least_exposure_ms: Null where it helps at none of those that were tried.
--   blur_px: The median length of the blur at that exposure.
--   holds_beyond: Whether it also helps at every longer one. Null where it helps at none.
--   helps_ms: The exposures at which it helps.
--   hurts_ms: Those at which it hurts.
--   inconclusive_ms: Those at which the answer is inconclusive.
--   unanswered_ms: Those without an answer, or with incomplete results.
--   finding: All of this in words.
with swept as (
    select
        study,
        named_as as dataset,
        list(exposure_ms order by exposure_ms) as tried_ms
    from exposures
    inner join study_datasets using (dataset)
    group by all
    having count(*) > 1
),

lengths as (
    select
        study,
        dataset as stored_dataset,
        median(length_px) as blur_px
    from frame_motion
    where axis = 'blur_px'
    group by all
),

gathered as (
    select
        a.study,
        a.dataset,
        a.method,
        a.baseline,
        a.question,
        a.tracker,
        s.tried_ms,
        min(a.scope) as scope,
        min(a.exposure_ms) filter (where a.verdict = 'helps') as least_exposure_ms,
        arg_min_null(l.blur_px, a.exposure_ms) filter (where a.verdict = 'helps') as blur_px,
        list_sort(list_distinct(list(if(a.verdict = 'helps', a.exposure_ms, null)))) as helps_ms,
        list_sort(list_distinct(list(if(a.verdict = 'hurts', a.exposure_ms, null)))) as hurts_ms,
        list_sort(list_distinct(list(
            if(a.verdict = 'inconclusive' and a.complete, a.exposure_ms, null)
        ))) as inconclusive_ms
    from answers as a
    inner join swept as s using (study, dataset)
    left join lengths as l using (study, stored_dataset)
    group by all
)

select
    study,
    dataset,
    method,
    baseline,
    question,
    tracker,
    scope,
    least_exposure_ms,
    blur_px,
    nullif(len(helps_ms), 0)
    = len(list_filter(tried_ms, lambda ms: ms >= least_exposure_ms)) as holds_beyond,
    helps_ms,
    hurts_ms,
    inconclusive_ms,
    list_filter(
        tried_ms, lambda ms: not list_contains(helps_ms || hurts_ms || inconclusive_ms, ms)
    ) as unanswered_ms,
    concat_ws(
        '; ',
        case
            when unanswered_ms = tried_ms then null
            when least_exposure_ms is null then 'is not shown to help at any exposure tried'
            when helps_ms = tried_ms
                then 'helps at every exposure tried, from ' || in_ms(helps_ms[:1]) || ' on'
            when holds_beyond then 'helps from ' || in_ms(helps_ms[:1]) || ' on'
            else 'helps at ' || in_ms(helps_ms) || ', but is not shown to at ' || in_ms(list_filter(
                tried_ms, lambda ms: ms > least_exposure_ms and not list_contains(helps_ms, ms)
            ))
        end,
        'hurts at ' || in_ms(hurts_ms),
        'has no answer at ' || in_ms(unanswered_ms)
    ) as finding
from gathered
