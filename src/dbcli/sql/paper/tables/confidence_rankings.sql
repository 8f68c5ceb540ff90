-- One row per adaptive branch, label and data set, plus their macro and pooled rows: how well the
-- confidence ranks the images that gain. `confidence_summary` is the view to read.
create table confidence_rankings (
    study varchar,
    stage varchar,
    pooling varchar,
    dataset varchar,
    method varchar,
    metric varchar,
    n_items integer,
    n_groups integer,
    n_gains integer,
    prevalence double,
    prevalence_low double,
    prevalence_high double,
    roc_auc double,
    roc_auc_low double,
    roc_auc_high double,
    average_precision double,
    average_precision_low double,
    average_precision_high double,
    valid_replicates integer,
    excluded_replicates integer,
    note varchar
);
