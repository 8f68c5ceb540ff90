-- One row per frame or step of a recording, question and method: the question's metric there.
-- See `is_reported` for repeated runs. A method whose results are incomplete has no rows.
select
    v.study,
    v.dataset,
    q.question,
    v.metric,
    v.method,
    v.item_id,
    v.part,
    coalesce(exact_mean(if(is_reported(q.question, v.run), v.value, null)), exact_mean(v.value))
        as value
from judged_values as v
inner join question_metrics as q using (study, stage, dataset, metric)
inner join stage_gaps as g using (study, stage, dataset)
where v.part is not null and v.method != 'placebo' and not list_contains(g.methods, v.method)
group by all
