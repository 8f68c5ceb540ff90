-- Table 13: the stopping branches on the validation groups, at the settings that the calibration
-- groups locked: changes from the blurred input, with 95% cluster-bootstrap intervals. One row per
-- data set and branch.
--   tv_weight: λ, the weight of the total-variation term.
--   multiplier: τ, the deviance at which the iteration stops.
--   median_iterations: The median iteration at which it stopped.
--   psnr_change: The mean change in PSNR, in dB.
--   q_norm_change: The mean change in ORB's q_norm.
--   inliers_change: The mean change in ORB's raw inliers.
with changes as (
    select
        study,
        dataset,
        method,
        max(n_items) as n_items,
        max(n_groups) as n_groups,
        map(list(metric), list([mean, ci_low, ci_high])) as by_metric
    from bootstrap_effects
    -- Validation images have the primary setting, and only they do.
    where stage = 'stopping' and setting = 'primary' and baseline = 'blur'
    group by all
),

stops as (
    select
        study,
        dataset,
        method,
        quantile_cont(value, 0.5) as median_iterations
    from cell_values
    where stage = 'stopping' and setting = 'primary' and metric = 'iterations'
    group by all
)

select
    c.study,
    row_number() over (partition by c.study order by c.dataset, m.method_order) as row_order,
    c.dataset,
    c.method,
    m.label,
    c.n_items,
    c.n_groups,
    k.tv_weight,
    k.multiplier,
    s.median_iterations,
    c.by_metric['psnr'][1] as psnr_change,
    c.by_metric['psnr'][2] as psnr_change_low,
    c.by_metric['psnr'][3] as psnr_change_high,
    c.by_metric['orb_q_norm'][1] as q_norm_change,
    c.by_metric['orb_q_norm'][2] as q_norm_change_low,
    c.by_metric['orb_q_norm'][3] as q_norm_change_high,
    c.by_metric['orb_inliers'][1] as inliers_change,
    c.by_metric['orb_inliers'][2] as inliers_change_low,
    c.by_metric['orb_inliers'][3] as inliers_change_high
from changes as c
inner join method_labels as m using (method)
left join locks as k using (study, method)
left join stops as s using (study, dataset, method)
