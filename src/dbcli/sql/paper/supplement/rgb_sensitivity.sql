-- One row per contrast and metric on whole RGB frames (section 3.10).
select
    study,
    dataset,
    method,
    baseline,
    metric,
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
where stage = 'rgb' and setting = 'primary'
