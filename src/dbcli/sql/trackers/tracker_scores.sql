-- One row per data set, user's tracker, method, baseline and metric of that tracker. These stand
-- beside its answer, and are not tested.
--   value: The method's mean over the recordings on which both sides have a value.
--   baseline_value: The baseline's.
with valued as materialized (
    select
        v.*,
        m.detector as tracker
    from tracker_values as v
    inner join metrics as m using (metric)
)

select
    m.study,
    m.dataset,
    m.tracker,
    m.method,
    b.method as baseline,
    m.metric,
    exact_mean(b.value) as baseline_value,
    exact_mean(m.value) as value
from valued as m
inner join valued as b using (study, dataset, item_id, metric)
where m.method not in (b.method, 'blur')
group by all
