-- One row per data set, method, baseline and metric that the three questions' stages list in the
-- leaderboard, but that answers no question: further matchers and measures.
--   verdict: `helps`, `hurts` or `inconclusive`. Null for a metric that gets none.
--   value: The method's mean. With a verdict, over the frames that both sides have.
--   baseline_value: The baseline's.
--   metric_order: The metric's place in the leaderboard.
--   is_rival: Whether it is the quantity of the question's answer, from another matcher or tracker.
select
    s.study,
    s.dataset,
    s.method,
    b.method as baseline,
    s.metric,
    s.metric_order,
    e.verdict,
    e.reason,
    e.scope,
    e.mean,
    coalesce(e.baseline_value, b.mean) as baseline_value,
    coalesce(e.value, s.mean) as value,
    e.n_units,
    e.better_units,
    e.worse_units,
    coalesce(m.quantity = a.quantity, false) as is_rival
from leaderboard as s
inner join judged_contrasts as c using (study, method)
inner join leaderboard as b
    on
        s.study = b.study and s.stage = b.stage and s.dataset = b.dataset and s.metric = b.metric
        and c.baseline = b.method
inner join metrics as m on s.metric = m.metric
inner join question_metrics as q
    on s.study = q.study and s.stage = q.stage and s.dataset = q.dataset
left join metrics as a on q.metric = a.metric
left join endpoint_evidence as e
    on
        s.study = e.study and s.stage = e.stage and s.dataset = e.dataset and s.metric = e.metric
        and s.method = e.method and b.method = e.baseline
where
    s.metric is distinct from q.metric
    -- Means of different frames are not set side by side.
    and (e.verdict is not null or (s.all_items and b.all_items))
