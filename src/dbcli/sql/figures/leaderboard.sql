-- One row per cell of the report's leaderboards: `scores` for the listed metrics, with the best.
--   heading: The metric's name in the table.
--   metric_order: Its place there.
--   all_items: Whether it was scored on the same items as every method that has the most.
--   competes: Whether it has `all_items`, and does not see the reference.
--   best: Whether no competing method scored better. One that sees the reference never is,
--     nor is a score that rests on one pair or one trajectory.
with listed as (
    select
        metric,
        label as heading,
        direction,
        row_number() over (order by question_order(question), leaderboard_place, metric)::integer
            as metric_order,
        case question
            when 'pixels'
                then ['restoration', 'rgb'] || if(metric = 'psnr', ['odometry'], [])
            when 'matches' then ['features']
            else ['odometry']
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
        if(s.competes and s.n_frames > 1, l.direction * s.mean, null) as merit
    from compared_scores(null) as s
    inner join listed as l on s.metric = l.metric
    where is_question_stage(s.stage) or list_contains(l.stages, s.stage)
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
    coalesce(merit = max(merit) over (partition by study, stage, dataset, metric), false) as best,
    competes,
    n_frames
from cells
