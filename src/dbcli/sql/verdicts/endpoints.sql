-- One row per metric that is declared to get a verdict.
select
    metric,
    label as endpoint,
    row_number() over (order by question_order(question), verdict_place, metric)::integer
        as endpoint_order,
    direction,
    question,
    detector,
    quantity,
    coalesce(truth_checked, false) as truth_checked
from metrics
where verdict_place is not null
