-- One row per run of a user's command and number that it wrote to `{metrics}`.
--   quantity: The number's key in that file.
with keyed as (
    select
        p.study,
        p.dataset,
        p.item_id,
        p.tracker,
        p.method,
        p.run,
        o.metrics,
        unnest(json_keys(o.metrics)) as quantity
    from tracker_plan as p
    inner join tracker_outputs as o using (key)
)

select
    study,
    dataset,
    item_id,
    tracker,
    method,
    run,
    quantity,
    json_extract(metrics, quantity)::double as value
from keyed
