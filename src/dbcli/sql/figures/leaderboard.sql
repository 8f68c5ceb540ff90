-- One row per cell of the report's leaderboards: `scores` for the listed metrics, with the best.
--   heading: The metric's name in the table.
--   metric_order: Its place there.
--   all_items: Whether it was scored on the same items as every method that has the most.
--   competes: Whether it has `all_items`, and does not see the reference.
--   best: Whether no competing method scored better. One that sees the reference never is.
with listed as (
    select
        metric,
        label as heading,
        direction,
        row_number() over (order by question_order(question), leaderboard_place, metric)::integer
            as metric_order,
        case question
            when 'pixels'
                then ['restoration', 'rgb', 'pixels'] || if(metric = 'psnr', ['odometry'], [])
            when 'matches' then ['features', 'two_view']
            else ['odometry', 'tracking']
        end as stages
    from metrics
    where leaderboard_place is not null
),

in_colour as (
    select
        s.study,
        s.dataset,
        r.own,
        bool_or(s.stage = 'rgb') as in_rgb
    from scores as s
    inner join report_methods as r using (study, method)
    where s.stage in ('rgb', 'pixels')
    group by s.study, s.dataset, s.method, r.own
),

-- Where the stage `rgb` has all the user's methods, it stands for `pixels`.
repeated as (
    select
        study,
        dataset
    from in_colour
    group by all
    having bool_or(in_rgb) and bool_and(in_rgb or not own)
),

cells as (
    select
        s.*,
        l.heading,
        l.metric_order,
        l.direction,
        if(s.competes, l.direction * s.mean, null) as merit
    from compared_scores(null) as s
    inner join listed as l on s.metric = l.metric and list_contains(l.stages, s.stage)
    left join repeated as r on s.study = r.study and s.dataset = r.dataset
    where s.stage != 'pixels' or r.dataset is null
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
    competes
from cells
