-- One row per method, ORB cap and metric: the change from the blurred input at every cap that was
-- tried (sections 3.11 and 4.7). `cap_stops` says where the sweep ended, and why.
select
    e.study,
    e.dataset,
    e.method,
    c.cap,
    c.reference_saturation,
    c.candidate_saturation,
    e.metric,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high
from bootstrap_effects as e
inner join cap_cells as c using (study, dataset, method, setting)
where
    e.stage = 'orb_cap' and e.baseline = 'blur'
    and e.metric in ('orb_q_norm', 'orb_inliers', 'orb_matches', 'orb_inlier_ratio')
