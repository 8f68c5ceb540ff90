-- One row per stage that has been asked of a data set: how much of it is done.
--   planned: Results that the plan asks for. Later rounds may add more.
--   done: Those that are stored.
--   result_digest: Identifies the stored results and their labels.
--   finished: Whether every round is computed and the statistics are current.
--   pending_ms: The prior cost of what is missing.
--   pace: Measured time over prior cost, once enough is done to tell.
with counts as (
    select
        p.study,
        p.stage,
        p.dataset,
        count(*) as planned,
        count(r.key) as done,
        sum(p.cost_ms) filter (where r.key is null) as pending_ms,
        sum(p.cost_ms) filter (where r.key is not null) as done_ms,
        if(done_ms > 5000, sum(r.elapsed_ms) / done_ms, null) as pace
    from plan as p
    left join results as r using (key)
    group by all
),

states as (
    select
        e.*,
        coalesce(c.planned, 0) as planned,
        coalesce(c.done, 0) as done,
        coalesce(c.pending_ms, 0) as pending_ms,
        c.pace,
        -- Results are only ever added to a plan, so their number tells its states apart.
        md5(concat_ws(':', e.plan_digest, e.follow_up_digest, coalesce(c.done, 0))) as result_digest
    from enrolments as e
    left join counts as c using (study, stage, dataset)
)

select
    study,
    stage,
    dataset,
    planned,
    done,
    result_digest,
    finished and done = planned and coalesce(analysed_digest = result_digest, false) as finished,
    pending_ms,
    pace
from states
