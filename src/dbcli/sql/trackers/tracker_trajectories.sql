-- One row per stored run of a user's tracker, by command or from a file, with its poses as read.
--   options: The tracker's options, as JSON. They say how the poses are meant.
with runs as (
    select
        study,
        dataset,
        item_id,
        tracker,
        method,
        run,
        poses,
        declared
    from tracker_plan
    inner join tracker_outputs using (key)
    union all
    select
        study,
        dataset,
        item_id,
        tracker,
        method,
        run,
        poses,
        declared
    from tracker_files
    semi join sequences using (dataset, item_id, exposure_ms)
)

select
    r.*,
    t.options
from runs as r
inner join trackers as t using (study, tracker)
