-- One row per study, data set of recordings, exposure, question and method, `blur` included: the
-- question's metric there, with the answer against `blur`. A user's tracker adds rows.
--   dataset: The name that the user gave it.
--   tracker: The user's tracker, for the rows that it adds at `trajectory`. Else null.
--   blur_px: How far a pixel travels during the exposure: the median over the frames.
--   value: The mean over all frames. For a user's tracker, the mean over the recordings, and null
--     where it has lost one of them.
--   verdict: As in `answers`. Null for `blur`.
--   n_groups: The recordings.
with by_recording as (
    select
        study,
        dataset,
        question,
        metric,
        method,
        exact_mean(value) as value,
        count(*) as n_frames
    from question_values
    anti join pairs using (dataset)
    group by study, dataset, question, metric, method, item_id
    union all by name
    select
        study,
        dataset,
        'trajectory' as question,
        tracker,
        tracker || '_' || judged_by as metric,
        method,
        if(n_pending = 0 and 2 * n_lost <= n_runs, score, null) as value,
        1 as n_frames
    from tracker_recordings
),

levels as (
    select
        * exclude (value, n_frames),
        if(count(value) = count(*), weighted_mean(value, n_frames), null) as value,
        count(*) as n_groups
    from by_recording
    group by all
),

lengths as (
    select
        study,
        dataset,
        median(length_px) as blur_px
    from frame_motion
    where axis = 'blur_px'
    group by all
)

select
    l.study,
    x.named_as as dataset,
    l.question,
    l.tracker,
    l.metric,
    l.method,
    x.exposure_ms,
    if(x.exposure_ms = 0, 0, b.blur_px) as blur_px,
    l.value,
    a.effect,
    a.verdict,
    a.scope,
    l.n_groups,
    l.dataset as stored_dataset
from levels as l
inner join exposures as x using (dataset)
left join lengths as b using (study, dataset)
left join answers as a
    on
        l.study = a.study and l.dataset = a.stored_dataset and l.method = a.method
        and l.metric = a.metric and a.baseline = 'blur'
