-- Table 4: the mean change in PSNR from the blurred input over all pairs, in dB, at L = 13, with
-- its 95% cluster-bootstrap interval. One row per data set and form of the estimators.
--   fixed_t20: Fixed direction, T = 20.
--   fixed: Fixed direction, at the study's T.
--   structure: The structure tensor's direction.
--   radon: The Fourier–Radon direction.
--   random: Random directions, averaged over seeds.
--   confidence: The confidence fallback.
with cells as (
    select
        e.study,
        e.dataset,
        f.estimators,
        max(e.n_items) as n_items,
        max(e.n_groups) as n_groups,
        map(list(e.method), list([e.mean, e.ci_low, e.ci_high])) as by_method,
        by_method['fixed_l13_t20'] as fixed_t20,
        by_method['fixed_l13'] as fixed,
        by_method['tensor' || f.infix || '_l13'] as structure,
        by_method['radon' || f.infix || '_l13'] as radon,
        by_method['random_l13'] as random,
        by_method['fallback' || f.infix] as confidence
    from bootstrap_effects as e
    cross join estimator_forms as f
    where
        e.stage = 'restoration' and e.setting = 'primary' and e.baseline = 'blur'
        and e.metric = 'psnr'
    group by e.study, e.dataset, f.estimators, f.infix
)

select
    study,
    row_number() over (partition by study order by dataset, estimators) as row_order,
    dataset,
    estimators,
    n_items,
    n_groups,
    fixed_t20[1] as fixed_t20,
    fixed_t20[2] as fixed_t20_low,
    fixed_t20[3] as fixed_t20_high,
    fixed[1] as fixed,
    fixed[2] as fixed_low,
    fixed[3] as fixed_high,
    structure[1] as structure,
    structure[2] as structure_low,
    structure[3] as structure_high,
    radon[1] as radon,
    radon[2] as radon_low,
    radon[3] as radon_high,
    random[1] as random,
    random[2] as random_low,
    random[3] as random_high,
    confidence[1] as confidence,
    confidence[2] as confidence_low,
    confidence[3] as confidence_high
from cells
where coalesce(fixed_t20, fixed, structure, radon, random, confidence) is not null
