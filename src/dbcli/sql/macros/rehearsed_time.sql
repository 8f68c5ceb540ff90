-- The core seconds that each scope has left, from the times of a sample of its results. `timed`
-- lists a `key` and its `elapsed_ms` for each. Prior costs are scaled by the pace of the same stage
-- in the same kind of task, else of the stage, else of the whole sample.
create macro rehearsed_time(scopes, timed) as table
    with sample as (
        select unnest(timed::struct(key uuid, elapsed_ms double)[], recursive := true)
    ),

    joined as (
        select
            w.*,
            s.elapsed_ms,
            count(s.key) over (partition by w.dataset, w.unit, w.follow_up) > 0 as sampled
        from pending_work(scopes) as w
        left join sample as s using (key)
    ),

    parts as (
        select
            study,
            stage,
            dataset,
            kind,
            sum(cost_ms) as prior_ms,
            sum(cost_ms) filter (where sampled) as sample_ms,
            coalesce(sum(elapsed_ms), 0) as spent_ms
        from joined
        group by all
    ),

    paced as (
        select
            *,
            coalesce(
                spent_ms / nullif(sample_ms, 0),
                sum(spent_ms) over same_kind / nullif(sum(sample_ms) over same_kind, 0),
                sum(spent_ms) over same_stage / nullif(sum(sample_ms) over same_stage, 0),
                sum(spent_ms) over () / nullif(sum(sample_ms) over (), 0)
            ) as pace
        from parts
        window same_kind as (partition by stage, kind), same_stage as (partition by stage)
    )

    select
        study,
        stage,
        dataset,
        sum(prior_ms * pace) / 1000 as core_seconds
    from paced
    group by all;
