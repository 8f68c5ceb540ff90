-- Table 11: how well the confidence ranks the images on which the ungated adaptive branch raises
-- ORB's q_norm, with 95% cluster-bootstrap intervals, and the decisions at the study's threshold.
-- One row per data set and form of the estimator.
--   threshold: The study's confidence threshold.
select
    c.study,
    row_number() over (partition by c.study order by c.dataset, m.method_order) as row_order,
    c.dataset,
    c.method,
    m.label,
    c.n_items,
    c.n_gains,
    c.prevalence,
    c.roc_auc,
    c.roc_auc_low,
    c.roc_auc_high,
    c.average_precision,
    c.average_precision_low,
    c.average_precision_high,
    c.valid_replicates,
    c.excluded_replicates,
    c.threshold,
    c.n_accepted,
    c.accepted_change,
    c.false_accepts,
    c.false_rejects,
    c.note
from confidence_summary as c
inner join method_labels as m using (method)
where c.stage = 'features' and c.pooling = 'dataset'
