-- One row per frame, pair of frames or step, question and method: the question's metric there.
-- A method whose results are incomplete has no rows.
select
    v.study,
    v.dataset,
    q.question,
    v.metric,
    v.method,
    v.item_id,
    v.part,
    exact_mean(v.value) as value,
    v.partner
from judged_values as v
inner join question_metrics as q using (study, stage, dataset, metric)
inner join stage_gaps as g using (study, stage, dataset)
where v.method != 'placebo' and not list_contains(g.methods, v.method)
group by all
