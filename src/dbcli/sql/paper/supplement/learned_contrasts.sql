-- One row per data set, user's method, deterministic L = 5 branch and metric: the method minus the
-- branch, formed within each image, in the `features` stage's primary setting (section 4.8).
--   note: Says when a control had other than the official weights.
select
    e.study,
    e.dataset,
    e.method,
    e.baseline,
    e.metric,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high,
    e.improved_items,
    m.note
from bootstrap_effects as e
inner join supplied_methods as m using (study, dataset, method)
inner join metrics as d using (metric)
where
    e.stage = 'features' and e.setting = 'primary'
    and regexp_full_match(e.baseline, '(fixed|tensor|radon)(_printed)?_l5')
    and d.quantity in ('psnr', 'inliers', 'q_norm', 'success')
order by e.study, e.dataset, e.method, e.baseline, e.metric
