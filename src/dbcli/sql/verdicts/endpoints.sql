-- One row per metric that is declared to get a verdict.
--   pairs_stage: The stage that measures it on pairs; null where it needs an RGB-D sequence.
select
    metric,
    label as endpoint,
    row_number() over (order by question_order(question), verdict_place, metric)::integer
        as endpoint_order,
    direction,
    case
        when question = 'matches' then if(truth_checked, 'two_view', 'features')
        when metric in ('psnr_rgb', 'psnr_aligned') then 'pixels'
        when question = 'pixels' then 'restoration'
    end as pairs_stage,
    question,
    detector,
    quantity,
    coalesce(truth_checked, false) as truth_checked
from metrics
where verdict_place is not null
