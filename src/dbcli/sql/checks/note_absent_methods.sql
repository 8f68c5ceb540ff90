-- One row per user's method and data set of its study for which it has no outputs. It is left out
-- there, which is no failure.
select
    study,
    dataset,
    method
from study_methods
inner join study_datasets using (study)
anti join methods using (method, dataset)
