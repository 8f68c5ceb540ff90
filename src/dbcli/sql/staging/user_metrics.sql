-- One row per study and metric that a user's measure has given so far, which runs then declare.
--   better: `higher` or `lower`. Null where it gets no verdict.
select distinct
    m.study,
    f.metric,
    m.user_measure,
    m.better,
    p.stage
from user_measures as m
inner join plan as p on m.study = p.study and p.measure = 'user:' || m.user_measure
inner join facts as f using (key)
