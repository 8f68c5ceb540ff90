-- Inference by sequence (section 3.15). One row per odometry contrast and trajectory endpoint.
--   n_sequences: The number of sequences.
--   improved_sequences: The number that changed in the metric's better direction.
--   ci_low: The lower end of the 95% sequence-bootstrap interval.
--   ci_high: Its upper end.
--   sign_flip_p: The two-sided sign-flip p-value.
select
    e.study,
    e.dataset,
    e.metric,
    e.method,
    e.baseline,
    e.n_items as n_sequences,
    round(e.improved_items * e.n_items)::integer as improved_sequences,
    e.mean,
    e.median,
    e.ci_low,
    e.ci_high,
    t.wild_low,
    t.wild_high,
    t.sign_test_p,
    e.p_value as sign_flip_p,
    i.loo_low,
    i.loo_high
from bootstrap_effects as e
left join intervals as i using (study, stage, dataset, method, baseline, setting, metric)
left join sequence_tests as t using (study, stage, dataset, method, baseline, setting, metric)
inner join metrics as m using (metric)
where
    e.stage = 'odometry' and e.setting = 'primary' and m.quantity in (
        'ate_rmse_m', 'ate_median_m', 'rpe_translation_m', 'rpe_rotation_deg', 'pnp_success'
    )
order by e.study, e.dataset, e.metric, e.method, e.baseline
