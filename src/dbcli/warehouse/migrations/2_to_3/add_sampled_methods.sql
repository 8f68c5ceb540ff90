-- Format 2 scored the three questions on a sample of a recording's frames.
select distinct
    study,
    stage,
    dataset,
    method
from plan
semi join results using (key)
where stage in ('pixels', 'two_view', 'tracking')
