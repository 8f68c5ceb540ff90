-- One row per contrast of the oracle stage: the change in PSNR, in dB (section 4.2). An oracle
-- chooses its kernel by the reference, so its rows are upper bounds and no usable method's.
--   reference_assisted: Whether either side of the contrast is an oracle.
select
    study,
    dataset,
    method,
    baseline,
    list_has_any([method, baseline], ['oracle_joint', 'oracle_angle']) as reference_assisted,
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
where stage = 'oracle' and setting = 'primary' and metric = 'psnr'
