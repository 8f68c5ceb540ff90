-- One row per public test set of the paper, with its published size (section 3.5 and Table 6).
with listed (dataset, n_items, n_groups) as (
    values ('gopro', 1111, 11), ('realblur_j', 980, 50), ('realblur_r', 980, 50)
)

select
    dataset,
    n_items,
    n_groups
from listed
