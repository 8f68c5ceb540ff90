-- Table 5: direct contrasts of direction sources over all pairs, at L = 13. One row per data set,
-- form of the estimators and contrast. A positive difference always favours `method`, so the LPIPS
-- rows are the baseline minus the method, as in the paper.
--   method: The method that a positive difference favours.
--   baseline: The method that it is compared with.
--   label: The contrast, in the order of its subtraction.
--   difference: The mean paired difference: dB for PSNR.
--   improved_items: The proportion of images on which `method` is the better.
--   improved_groups: The proportion of groups on whose mean `method` is the better.
with wanted (place, family, against, metric, orientation, label) as (
    values
        (1, 'tensor', 'random', 'psnr', 1, 'Structure tensor minus random mean (dB)'),
        (2, 'radon', 'tensor', 'psnr', 1, 'Fourier–Radon minus structure tensor (dB)'),
        (3, 'tensor', 'random', 'lpips', -1, 'Random mean minus structure tensor (LPIPS)')
),

named as (
    select
        w.*,
        f.estimators,
        w.family || f.infix || '_l13' as method,
        w.against || if(w.against = 'random', '', f.infix) || '_l13' as baseline
    from wanted as w
    cross join estimator_forms as f
)

select
    e.study,
    row_number() over (partition by e.study order by e.dataset, n.estimators, n.place) as row_order,
    e.dataset,
    n.estimators,
    e.method,
    e.baseline,
    e.metric,
    n.label,
    -- Adding zero turns a negative zero into zero.
    n.orientation * e.mean + 0 as difference,
    least(n.orientation * e.ci_low, n.orientation * e.ci_high) + 0 as difference_low,
    greatest(n.orientation * e.ci_low, n.orientation * e.ci_high) + 0 as difference_high,
    n.orientation * e.median + 0 as median,
    e.iqr,
    e.improved_items,
    e.improved_groups
from bootstrap_effects as e
inner join named as n using (method, baseline, metric)
where e.stage = 'restoration' and e.setting = 'primary' and e.metric in ('psnr', 'lpips')
