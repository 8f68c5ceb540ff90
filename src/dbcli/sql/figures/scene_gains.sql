-- One row per data set, question, method, baseline and group: the change that the answer rests on.
--   mean: The group's mean change from the baseline, at the question's metric.
--   gain: That change, turned so that more is better.
select
    g.study,
    g.dataset,
    q.question,
    g.metric,
    g.method,
    g.baseline,
    g.group_id,
    g.mean,
    m.direction * g.mean as gain
from endpoint_groups as g
inner join question_metrics as q using (study, stage, dataset, metric)
inner join metrics as m using (metric)
