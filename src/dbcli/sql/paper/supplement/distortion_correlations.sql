-- One row per method, distortion measure and ORB metric: the Spearman correlation of their changes
-- over images, with its 95% cluster-bootstrap interval (section 3.16). It shows no cause.
select
    study,
    dataset,
    method,
    distortion,
    metric,
    n_items,
    n_groups,
    rho,
    rho_low,
    rho_high,
    valid_replicates,
    excluded_replicates,
    note
from correlations
