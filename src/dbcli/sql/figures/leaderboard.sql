-- One row per cell of the report's leaderboards: `scores` for the listed metrics, with the best.
--   heading: The metric's name in the table.
--   metric_order: Its place there.
--   all_items: Whether the method was scored on as many items as any. Only then does it compete.
--   best: Whether no competing method scored better. One that sees the reference never is.
with listed as (
    select
        metric,
        label as heading,
        direction,
        row_number() over (order by question_order(question), leaderboard_place, metric)::integer
            as metric_order,
        case question
            when 'pixels' then ['restoration', 'rgb'] || if(metric = 'psnr', ['odometry'], [])
            when 'matches' then ['features', 'two_view']
            else ['odometry', 'tracking']
        end as stages
    from metrics
    where leaderboard_place is not null
),

cells as (
    select
        s.*,
        l.heading,
        l.metric_order,
        l.direction,
        s.n_items = max(s.n_items) over (partition by s.study, s.stage, s.dataset, s.metric)
            as all_items,
        if(all_items and not r.reference_assisted, l.direction * s.mean, null) as merit
    from scores as s
    inner join listed as l on s.metric = l.metric and list_contains(l.stages, s.stage)
    inner join report_methods as r on s.study = r.study and s.method = r.method
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    heading,
    metric_order,
    direction,
    n_items,
    mean,
    all_items,
    coalesce(merit = max(merit) over (partition by study, stage, dataset, metric), false) as best
from cells
