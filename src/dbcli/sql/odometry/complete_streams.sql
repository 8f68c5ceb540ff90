-- One row per sequence, stream and detector whose steps are all stored, ready to be scored.
--   steps_digest: Identifies the steps, in order.
--   item_digest: Identifies the sequence, with its ground truth.
with stored as (
    select distinct
        key,
        detector
    from odometry_steps
),

complete as (
    select
        p.study,
        p.dataset,
        p.item_id,
        p.method,
        p.seed,
        p.setting,
        any_value(r.detector) as detector,
        sha256(string_agg(p.key::varchar order by p.part)) as steps_digest
    from plan as p
    left join stored as r using (key)
    where p.stage = 'odometry' and p.setting = 'primary' and not p.follow_up
    group by p.study, p.dataset, p.item_id, p.method, p.seed, p.setting, p.measure
    having count(r.key) = count(*)
)

select
    c.*,
    i.digest as item_digest,
    f.fallbacks,
    f.user_method
from complete as c
inner join items as i using (dataset, item_id)
inner join odometry_fallbacks as f
    on
        c.study = f.study and c.dataset = f.dataset and c.item_id = f.item_id
        and c.method = f.method and c.seed is not distinct from f.seed
