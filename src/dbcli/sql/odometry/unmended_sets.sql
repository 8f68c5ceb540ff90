-- One row per data set in which a step may span a gap in the ground truth, until the next run.
--   items: The sequences of which that holds.
select
    dataset,
    list(item_id order by item_id) as items
from interrupted_sequences
where unmended
group by dataset
