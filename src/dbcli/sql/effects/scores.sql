-- One row per data set, method and metric: the absolute mean, as a leaderboard gives it. Seeds are
-- averaged within each item. A stage stands for a protocol, so compare rows of one stage.
--   mean: The mean over items. In the three questions' stages, each frame of a recording counts
--     once, as a pair does.
--   n_frames: The values behind that mean.
with by_item as (
    select
        * exclude (seed, setting, value, n_frames),
        exact_mean(value) as value,
        max(n_frames) as n_frames
    from item_values
    where setting = 'primary' and metric != 'angle_deg'
    group by all
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    count(*) as n_items,
    count(distinct group_id) as n_groups,
    weighted_mean(value, n_frames) as mean,
    sum(n_frames)::bigint as n_frames
from by_item
group by all
