-- One row per contrast and component of q_norm in the primary setting: keypoints, matches, raw
-- inliers, inlier ratio and success, for each detector. The complete form of Tables 8 and 9.
select
    study,
    dataset,
    method,
    baseline,
    metric,
    n_items,
    n_groups,
    mean,
    ci_low,
    ci_high,
    median,
    iqr,
    improved_items,
    improved_groups
from bootstrap_effects
inner join metrics using (metric)
where stage = 'features' and setting = 'primary' and measure = 'matches'
