-- One row per data set and user's tracker: the triples of frames behind its flow agreement, summed
-- over the recordings. With keyframes, each recording counts by its run with the fewest.
with by_recording as (
    select
        study,
        dataset,
        tracker,
        item_id,
        min(n_triples) as n_triples,
        max(n_dropped) as n_dropped
    from tracker_recordings
    group by all
)

select
    study,
    dataset,
    tracker,
    sum(n_triples)::bigint as n_triples,
    sum(n_dropped)::bigint as n_dropped
from by_recording
group by all
