-- Table 8: random directions at L = 5 and the estimated ones against them: q_norm in the primary
-- setting, with 95% cluster-bootstrap intervals. One row per data set, detector and form of the
-- estimators.
--   random: Random directions, averaged over seeds, minus the blurred input.
--   structure: The structure tensor minus random directions.
--   radon: Fourier–Radon minus random directions.
with cells as (
    select
        e.study,
        e.dataset,
        m.detector,
        f.estimators,
        map(list(e.method), list([e.mean, e.ci_low, e.ci_high])) as by_method,
        by_method['random_l5'] as random,
        by_method['tensor' || f.infix || '_l5'] as structure,
        by_method['radon' || f.infix || '_l5'] as radon
    from feature_components as e
    inner join metrics as m using (metric)
    cross join estimator_forms as f
    where
        m.quantity = 'q_norm'
        and e.baseline = if(e.method = 'random_l5', 'blur', 'random_l5')
    group by e.study, e.dataset, m.detector, f.estimators, f.infix
)

select
    study,
    row_number() over (partition by study order by dataset, detector, estimators) as row_order,
    dataset,
    detector,
    estimators,
    random[1] as random,
    random[2] as random_low,
    random[3] as random_high,
    structure[1] as structure,
    structure[2] as structure_low,
    structure[3] as structure_high,
    radon[1] as radon,
    radon[2] as radon_low,
    radon[3] as radon_high
from cells
where coalesce(random, structure, radon) is not null
