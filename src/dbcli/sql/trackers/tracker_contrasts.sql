-- One row per recording, user's tracker, method and baseline: which of the two is tracked better.
-- Each method is set against `blur`, and each of the user's against each other one.
--   own: The method's row of `tracker_recordings`. Null where it has no runs here.
--   other: The same for the baseline.
--   change: The method's `score` minus the baseline's. Null where all runs of either are lost.
--   side: +1 where the method's runs rank better, and -1 where worse. Zero where they rank alike,
--     or where as many are lost and the change is within the spread of the input's runs or, for
--     flow agreement, within 0.05.
with recordings as materialized (
    select * from tracker_recordings
),

-- A method that could not be run still gets its rows.
asked as (
    select * from recordings -- noqa: AM04
    union all by name
    select
        l.*,
        t.tracker
    from left_out as l
    inner join trackers as t on l.study = t.study and l.setting = 'tracker=' || t.tracker
),

streams as (
    select distinct
        a.study,
        a.dataset,
        a.tracker,
        a.method,
        l.method is null or t.method is not null as from_user
    from asked as a
    left join method_labels as l using (method)
    left join taken_labels as t using (study, method)
),

contrasts_asked as (
    select
        m.* exclude (from_user),
        if(m.method = b.method, 'blur', b.method) as baseline
    from streams as m
    inner join streams as b using (study, dataset, tracker)
    where m.method != 'blur' and (m.method = b.method or (m.from_user and b.from_user))
),

sides as (
    select
        c.*,
        r.item_id,
        any_value(r) filter (where r.method = c.method) as own,
        any_value(r) filter (where r.method = c.baseline) as other,
        any_value(r.spread) filter (where r.method = 'blur') as jitter
    from contrasts_asked as c
    inner join recordings as r using (study, dataset, tracker)
    group by all
    having own is not null or other is not null
)

-- `own.x` is a field of a struct, and names no table.
-- noqa: disable=RF01,RF03
select
    study,
    dataset,
    item_id,
    tracker,
    method,
    baseline,
    own,
    other,
    own.score - other.score as change,
    jitter,
    if(
        own.n_lost * other.n_runs = other.n_lost * own.n_runs
        and abs(change) <= greatest(jitter, least_change(own.judged_by)) + 1e-9, 0,
        sign(list_sum(flatten(list_transform(own.ranked, lambda m: list_transform(
            other.ranked, lambda b: (m < b)::integer - (m > b)::integer
        )))))
    ) as side
from sides
-- Where flow agreement cannot judge a recording for either side, the others give the answer.
qualify
    coalesce(
        coalesce(own.judged_by, other.judged_by) = 'ate_rmse_m'
        or greatest(own.n_triples, other.n_triples) >= least_units(), true
    )
    or max(greatest(own.n_triples, other.n_triples)) over (
        partition by study, dataset, tracker, method, baseline
    ) < least_units()
