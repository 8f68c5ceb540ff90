-- The rows of `sampled_methods` whose values are for only some of the frames. Pairs were never
-- sampled, and the stage `tracking` had every step.
select
    study,
    stage,
    dataset,
    method
from sampled_methods
semi join sequences using (dataset)
where stage != 'tracking'
