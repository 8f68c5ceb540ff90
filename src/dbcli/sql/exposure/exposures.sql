-- One row per stored data set: the name that the user gave it, and its synthetic exposure. A set
-- with a list of exposures is stored once for each, as `tum`, `tum_40ms` and so on.
--   named_as: The name that the user gave it, which `answers` shows.
--   rendering: `paper` or `dense`. Null where nothing is rendered.
with exposed as (
    select
        dataset,
        max(exposure_ms) as exposure_ms,
        max(rendering) as rendering
    from sequences
    group by dataset
)

select
    d.dataset,
    coalesce(d.derived_from, d.dataset) as named_as,
    e.exposure_ms,
    if(e.exposure_ms > 0, coalesce(e.rendering, 'paper'), null) as rendering
from datasets as d
left join exposed as e using (dataset)
