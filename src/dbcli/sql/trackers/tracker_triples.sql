-- One row per data set and user's tracker: what its flow agreement rests on. Triples are summed
-- over the recordings. With keyframes, each recording counts by its run with the fewest.
--   n_unjudged: The recordings that are left out, since they have under six triples.
--   n_found: The recordings whose camera COLMAP has found.
--   n_guessed: The recordings whose camera is a guess, since COLMAP found no model on the input.
with by_recording as (
    select
        study,
        dataset,
        tracker,
        item_id,
        min(n_triples) as n_triples,
        max(n_dropped) as n_dropped,
        max(n_triples) < least_units() as is_unjudged
    from tracker_recordings
    group by all
),

cameras as (
    select
        study,
        dataset,
        item_id,
        bool_or(is_guess) as is_guess
    from found_cameras
    group by all
)

select
    study,
    dataset,
    r.tracker,
    sum(if(r.is_unjudged, 0, r.n_triples))::bigint as n_triples,
    sum(r.n_dropped)::bigint as n_dropped,
    count(*) filter (where r.is_unjudged) as n_unjudged,
    count(*) filter (where not c.is_guess) as n_found,
    count(*) filter (where c.is_guess) as n_guessed
from by_recording as r
left join cameras as c using (study, dataset, item_id)
group by all
