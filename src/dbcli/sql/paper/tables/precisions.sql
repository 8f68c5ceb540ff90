-- One row per primary contrast of the feature and distortion stages: the mean of its group means,
-- with a t interval at the study's alpha, and the effect that the sample can detect.
create table precisions (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    baseline varchar,
    metric varchar,
    n_groups integer,
    group_mean double,
    group_mean_low double,
    group_mean_high double,
    group_sd double,
    half_width double,
    mde double,
    note varchar
);
