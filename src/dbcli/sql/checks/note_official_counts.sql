-- One row per public test set that is not there in its official size. Its figures are not those
-- of the whole set, which is no failure.
--   official_items: The pairs in the official test set.
--   official_groups: Its sequences or scenes, where those are published.
--   extent: `partial`, or `larger` where it holds more than the official set.
select
    d.dataset,
    d.n_items,
    o.official_items,
    d.n_groups,
    o.official_groups,
    if(d.n_items > o.official_items or d.n_groups > o.official_groups, 'larger', 'partial')
        as extent
from datasets as d
inner join public_sets as o using (dataset)
where d.n_items != o.official_items or d.n_groups != o.official_groups
