-- One row per study, data set, method and metric that has a score.
--   stages: The stages that measure it, separated by commas.
select
    study,
    dataset,
    method,
    metric,
    string_agg(stage, ', ' order by stage) as stages
from scores
group by all
