-- One row per adaptive branch, label and data set, plus macro and pooled rows where there are
-- several sets: how well the confidence ranks the images that gain (sections 3.6 and 4.3), with
-- 95% cluster-bootstrap intervals, and a data set's decisions at the study's threshold.
--   threshold: The study's confidence threshold.
with operating_points as (
    select * from confidence_curves
    where operating
)

select
    r.study,
    r.stage,
    r.method,
    r.metric,
    r.pooling,
    r.dataset,
    r.n_items,
    r.n_groups,
    r.n_gains,
    r.prevalence,
    r.prevalence_low,
    r.prevalence_high,
    r.roc_auc,
    r.roc_auc_low,
    r.roc_auc_high,
    r.average_precision,
    r.average_precision_low,
    r.average_precision_high,
    r.valid_replicates,
    r.excluded_replicates,
    p.threshold,
    p.n_accepted,
    p.accepted_change,
    p.false_accepts,
    p.false_rejects,
    r.note
from confidence_rankings as r
left join operating_points as p using (study, stage, dataset, method, metric)
-- Macro and pooled rows name no data set, so forgetting all of a stage's sets leaves them stored.
semi join enrolments using (study, stage)
