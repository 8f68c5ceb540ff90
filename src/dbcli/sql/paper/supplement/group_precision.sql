-- One row per contrast of a distortion measure or of q_norm: the mean of group means, its t
-- interval and the minimum detectable effect. The complete form of Tables 15 and 16 (section 3.16).
select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    n_groups,
    group_mean,
    group_mean_low,
    group_mean_high,
    group_sd,
    half_width,
    mde,
    note
from precisions
inner join metrics using (metric)
where measure = 'distortion' or quantity = 'q_norm'
