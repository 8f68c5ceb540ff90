-- A sample of the first round's pending tasks, whose prior costs add up to about `budget_ms`. Each
-- kind of task on each data set gets about its share of that.
create macro rehearsal_units(scopes, budget_ms) as table
    with tasks as (
        select
            dataset,
            unit,
            kind,
            sum(cost_ms) as task_ms
        from pending_work(scopes)
        where not follow_up
        group by all
    ),

    ranked as (
        select
            *,
            -- The share of its kind that is done partway through this task. Counting only three
            -- tenths of the task gives a kind with few tasks an early turn too.
            (sum(task_ms) over (partition by dataset, kind order by md5(unit)) - 0.7 * task_ms)
            / sum(task_ms) over (partition by dataset, kind) as turn
        from tasks
        where task_ms <= 4 * budget_ms -- A longer task would hold up the dry run.
    )

    select
        dataset,
        unit
    from ranked
    qualify sum(task_ms) over (order by turn, dataset, unit) - task_ms < budget_ms;
