-- What depended on the format in which a set was first registered becomes two options.
-- `since_format` is null or absent for format 1.
with aged as (
    select * from datasets
    union all by name
    select null::integer as since_format
    where false
)

select
    * exclude (since_format, all_placebo_seeds, aligned_in_screen), -- noqa: AM04
    nullif(since_format is null or n_groups < 6, false) as all_placebo_seeds,
    nullif(since_format is null, false) as aligned_in_screen
from aged
