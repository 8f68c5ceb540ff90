-- One row per stage, data set and setting that has a baseline to contrast with.
--   planned: The results that the plan asks for in it.
select
    study,
    stage,
    dataset,
    setting,
    count(*) as planned
from plan
group by all
having bool_or(method = 'blur')
