-- One row per data set, method and metric: the absolute mean, as a leaderboard gives it. Seeds are
-- averaged within each item. A stage stands for a protocol, so compare rows of one stage.
with item_values as (
    select
        * exclude (seed, setting, value),
        exact_mean(value) as value
    from measurements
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
    exact_mean(value) as mean
from item_values
group by all
