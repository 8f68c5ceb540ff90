-- One row per method and detector: the range of its mean change in q_norm over the matching grid
-- (section 4.7).
--   n_settings: The number of grid points.
--   minimum: The smallest mean change.
--   median: The median of the mean changes.
--   maximum: The largest mean change.
select
    study,
    dataset,
    detector,
    method,
    count(*) as n_settings,
    min(mean) as minimum,
    quantile_cont(mean, 0.5) as median,
    max(mean) as maximum
from grid_cells
group by all
