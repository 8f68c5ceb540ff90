-- One row per planned result that has not been computed.
select
    p.study,
    p.stage,
    p.dataset,
    p.item_id,
    p.method,
    p.seed,
    p.setting,
    p.measure,
    p.unit,
    p.follow_up,
    p.key,
    p.cost_ms
from plan as p
anti join results using (key)
