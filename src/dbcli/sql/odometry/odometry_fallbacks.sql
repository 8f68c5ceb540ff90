-- One row per sequence and stream: on how many frames its method raised, so that odometry saw
-- the blurred frame. A user's method must have none.
select
    study,
    dataset,
    item_id,
    method,
    seed,
    list_unique(list_concat(
        list(frame - 1) filter (where earlier_fallback), list(frame) filter (where later_fallback)
    ))::integer as fallbacks,
    method in (select m.method from methods as m) as user_method
from stream_steps
group by study, dataset, item_id, method, seed
