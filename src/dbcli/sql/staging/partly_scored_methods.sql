-- The rows of `sampled_methods` whose values are for only some of the frames. The sample holds
-- all pairs, and every step of the stage `tracking`.
select
    study,
    stage,
    dataset,
    method
from sampled_methods
semi join sequences using (dataset)
where stage != 'tracking'
