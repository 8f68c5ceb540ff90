-- Table 14: RGB-D odometry after restoration. One row per data set, detector and branch, against
-- the blurred input on the same sequences. Seeds are averaged within each sequence. The placebo
-- and the unblurred frames come last.
--   n_sequences: The sequences on which the branch has a trajectory.
--   blur_ate_m: The blurred input's mean ATE RMSE.
--   processed_ate_m: The branch's mean ATE RMSE.
--   ate_change_m: Their mean difference (equation 21). Negative favours the branch.
--   ate_change_m_low: The lower end of its 95% sequence-bootstrap interval.
--   ate_change_m_high: The upper end.
--   median_ate_change_m: The median difference over sequences.
--   improved_sequences: The number of sequences with a lower ATE.
--   pnp_success_change: The mean difference in the share of steps with a pose.
--   pnp_success_change_low: The lower end of its 95% sequence-bootstrap interval.
--   pnp_success_change_high: The upper end.
--   rendering: `paper`, or `dense`, which is not the paper's. Null for frames as recorded.
with ends as (
    select
        i.*,
        m.detector,
        m.quantity
    from intervals as i
    inner join metrics as m using (metric)
    where i.stage = 'odometry' and i.setting = 'primary' and i.baseline = 'blur'
),

branches as (
    select
        study,
        dataset,
        detector,
        method,
        count(*) as n_sequences,
        exact_mean(blur_ate_m) as blur_ate_m,
        exact_mean(processed_ate_m) as processed_ate_m,
        exact_mean(ate_change_m) as ate_change_m,
        quantile_cont(ate_change_m, 0.5) as median_ate_change_m,
        count(*) filter (where ate_change_m < 0) as improved_sequences,
        exact_mean(pnp_success_change) as pnp_success_change
    from sequence_effects
    group by all
)

select
    b.study,
    row_number() over (
        partition by b.study
        order by
            b.dataset, b.detector, b.method in ('placebo', 'sharp'),
            list_position(s.config ->> '$.stages.odometry.methods[*]', b.method), b.method
    ) as row_order,
    b.dataset,
    b.detector,
    b.method,
    coalesce(l.label, b.method) as label,
    b.n_sequences,
    b.blur_ate_m,
    b.processed_ate_m,
    b.ate_change_m,
    a.ci_low as ate_change_m_low,
    a.ci_high as ate_change_m_high,
    b.median_ate_change_m,
    b.improved_sequences,
    b.pnp_success_change,
    p.ci_low as pnp_success_change_low,
    p.ci_high as pnp_success_change_high,
    x.exposure_ms,
    x.rendering
from branches as b
inner join studies as s using (study)
left join exposures as x using (dataset)
left join method_labels as l using (method)
left join ends as a
    on
        b.study = a.study and b.dataset = a.dataset and b.method = a.method
        and b.detector = a.detector and a.quantity = 'ate_rmse_m'
left join ends as p
    on
        b.study = p.study and b.dataset = p.dataset and b.method = p.method
        and b.detector = p.detector and p.quantity = 'pnp_success'
order by b.study, row_order
