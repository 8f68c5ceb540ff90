-- One row per metric that is declared to get a verdict.
--   pairs_stage: The stage that measures it on pairs; null where it needs an RGB-D sequence.
select
    metric,
    label as endpoint,
    row_number() over (order by question_order(question), verdict_place, metric)::integer
        as endpoint_order,
    direction,
    case question when 'pixels' then 'restoration' when 'matches' then 'features' end
        as pairs_stage,
    question
from metrics
where verdict_place is not null
