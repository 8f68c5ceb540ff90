-- One row per recording that cannot be used, in a set on which the built-in tracker does not run.
-- Elsewhere its planned steps are missing, but here no result is planned that could be.
select
    s.dataset,
    s.item_id,
    s.problem
from sequences as s
inner join datasets as d using (dataset)
where d.kind = 'video' and s.problem is not null
