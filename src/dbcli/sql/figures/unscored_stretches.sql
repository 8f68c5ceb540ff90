-- One row per data set, question and baseline whose answers rest on stretches.
--   n_unscored: The stretches that were to be scored, but on which no method has a value.
select
    a.study,
    a.stored_dataset as dataset,
    a.question,
    a.baseline,
    max(c.n_scored) - max(a.n_units) as n_unscored
from answers as a
inner join stretch_counts as c on a.study = c.study and a.stored_dataset = c.dataset
where a.scope = 'recordings' and a.tracker is null and a.n_units > 0
group by all
