-- One row per metric whose definition bounds it. Any other need only be finite.
--   lowest: The least value that it can take, less a margin for rounding.
--   highest: The greatest, plus that margin. Null where there is none.
select
    metric,
    lowest - 1e-6 as lowest,
    highest + 1e-6 as highest
from metrics
where coalesce(lowest, highest) is not null
