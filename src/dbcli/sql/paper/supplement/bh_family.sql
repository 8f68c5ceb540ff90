-- One row per member of the declared family of feature contrasts: the difference in q_norm, its
-- sign-flip test and the Benjamini-Hochberg adjustment (sections 3.11 and 4.7).
--   n_tests: The number of tests that are adjusted together.
--   q_value: The adjusted p-value. Null while a data set awaits its statistics.
--   significant: Whether it is below the study's alpha.
select
    t.study,
    t.dataset,
    t.detector,
    t.method,
    t.baseline,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high,
    t.p_value,
    t.p_exact,
    t.n_tests,
    t.q_value,
    t.q_value < (s.config ->> '$.statistics.alpha')::double as significant
from family_tests as t
inner join feature_components as e using (study, dataset, method, baseline)
inner join studies as s using (study)
inner join metrics as m using (metric, detector)
where m.quantity = 'q_norm'
