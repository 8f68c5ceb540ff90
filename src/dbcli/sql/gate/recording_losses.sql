-- One row per data set, tracker and contrast: what single recordings lose at `trajectory`.
--   tracker: The user's tracker. Null for the built-in one.
--   newly_lost: The first recording that the method loses and the baseline does not, else null.
--     With a user's tracker, its share of lost runs is higher by over a half. With the built-in
--     one, its step accuracy falls to under half of a baseline's of 0.1 or more.
--   apart: Whether, on some recording, each of the method's runs is worse than all the baseline's.
--     Its flow agreement must also be lower by over 0.05.
--     Where chance alone would do that more than once in 20, as with few runs, that recording's
--     `error` must also triple, or the errors of all grow by half in their geometric mean.
--   more_lost: Whether the share of lost runs is higher by over a fifth, on the mean recording.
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
),

compared as (
    select
        m.study,
        m.dataset,
        m.tracker,
        m.method,
        b.method as baseline,
        m.item_id,
        is_newly_lost(m, b) as is_lost,
        m.n_lost / m.n_runs - b.n_lost / b.n_runs as excess,
        m.ranked[1] > b.ranked[-1]
        and coalesce(m.error - b.error > least_change(m.judged_by), true) as is_apart,
        exp(lgamma(m.n_runs + 1) + lgamma(b.n_runs + 1) - lgamma(m.n_runs + b.n_runs + 1))
            as chance,
        greatest(
            (m.error + 1e-9) / (b.error + 1e-9),
            -- This error is at most 1, so it may not triple even where all agreement is gone.
            if(m.judged_by = 'flow_agreement', (b.score + 0.02) / (m.score + 0.02), null)
        ) as ratio
    from tracker_recordings as m
    inner join tracker_recordings as b using (study, dataset, tracker, item_id)
    where m.n_runs > 0 and b.n_runs > 0
)

select
    m.study,
    m.dataset,
    null::varchar as tracker,
    m.method,
    b.method as baseline,
    min(m.group_id) filter (where b.accuracy >= 0.1 and 2 * m.accuracy < b.accuracy) as newly_lost,
    null::boolean as apart,
    null::boolean as more_lost
from accuracies as m
inner join accuracies as b using (study, dataset, group_id)
group by all
union all
select
    study,
    dataset,
    tracker,
    method,
    baseline,
    min(item_id) filter (where is_lost) as newly_lost,
    bool_or(is_apart) and (
        round(sum(chance), 9) <= 0.05
        or bool_or(is_apart and ratio > 3) or exact_mean(ln(ratio)) > ln(1.5)
    ) as apart,
    exact_mean(excess) > 0.2 + 1e-9 as more_lost
from compared
group by all
