-- One row per contrast and quality metric over all pairs: the complete form of Tables 4 and 5, with
-- the adaptive, local and Wiener branches and users' methods (section 4.1).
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
    improved_groups,
    p_value,
    note
from bootstrap_effects
where
    stage = 'restoration' and setting = 'primary'
    and improved_items is not null and metric != 'restore_ms'
