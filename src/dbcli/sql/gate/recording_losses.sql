-- One row per data set, tracker and contrast: what single recordings lose at `trajectory`.
--   tracker: The user's tracker. Null for the built-in one.
--   newly_lost: The first recording that the method loses and the baseline does not, else null. A
--     user's tracker loses one with most of its runs. The built-in one loses one where its step
--     accuracy falls to under half of a baseline's of 0.1 or more.
--   apart: Whether, on some recording, each of the method's runs is worse than all the baseline's.
with accuracies as materialized (
    select
        v.study,
        v.dataset,
        v.method,
        v.group_id,
        exact_mean(v.value) as accuracy
    from judged_values as v
    inner join question_metrics as q using (study, dataset, stage, metric)
    where q.question = 'trajectory'
    group by all
)

select
    m.study,
    m.dataset,
    null::varchar as tracker,
    m.method,
    b.method as baseline,
    min(m.group_id) filter (where b.accuracy >= 0.1 and 2 * m.accuracy < b.accuracy) as newly_lost,
    null::boolean as apart
from accuracies as m
inner join accuracies as b using (study, dataset, group_id)
group by all
union all
select
    m.study,
    m.dataset,
    m.tracker,
    m.method,
    b.method as baseline,
    min(m.item_id) filter (where 2 * m.n_lost > m.n_runs and 2 * b.n_lost <= b.n_runs)
        as newly_lost,
    bool_or(m.ranked[1] > b.ranked[-1]) as apart
from tracker_recordings as m
inner join tracker_recordings as b using (study, dataset, tracker, item_id)
group by all
