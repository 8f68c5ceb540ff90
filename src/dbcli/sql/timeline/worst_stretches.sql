-- One row for each of a data set's three moving stretches with the fewest matches on the input, and
-- one for the stretch with the most. With under six stretches, at most half are called worst.
--   choice: `worst` or `best`.
--   place: From 1, for the stretch with the fewest matches.
--   start_s: The time of its first frame, from the start of the recording.
--   end_s: The time of its last.
--   blur_effect: How blurred it looks, from 0 for sharp to 1.
--   net_matches: Its correct minus wrong matches. A pair that has no flow counts as 0.
--   part: Its most blurred frame, which the report shows.
with ranked as (
    select
        *,
        row_number() over (
            partition by study, dataset order by net_matches, -blur_effect, item_id, stretch
        ) as place,
        count(*) over (partition by study, dataset) as n_stretches
    from moving_stretches
)

select
    study,
    dataset,
    if(place = n_stretches, 'best', 'worst') as choice,
    place,
    item_id,
    stretch,
    start_s,
    end_s,
    blur_effect,
    net_matches,
    most_blurred as part
from ranked
where n_stretches > 1 and (place <= least(3, n_stretches // 2) or place = n_stretches)
