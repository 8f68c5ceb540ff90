-- One row per value that a study asks for, before a sequence's frames are averaged.
with by_quantity as (
    -- Without this step, DuckDB joins all stored fits to `metrics` before `plan` narrows them.
    select
        *,
        unnest([
            'keypoints', 'matches', 'inliers', 'success', 'inlier_ratio', 'q_norm', 'q_distinct'
        ]) as quantity,
        unnest([keypoints, matches, inliers, success::double, inlier_ratio, q_norm, q_distinct])
            as value
    from feature_fits
)

select
    p.study,
    p.stage,
    p.dataset,
    p.group_id,
    p.item_id,
    p.part,
    p.method,
    p.seed,
    p.setting,
    f.metric,
    f.value,
    p.partner
from plan as p
inner join facts as f using (key)
union all
select
    f.study,
    f.stage,
    f.dataset,
    f.group_id,
    f.item_id,
    f.part,
    f.method,
    f.seed,
    f.setting,
    m.metric,
    f.value,
    null::integer as partner
from by_quantity as f
inner join metrics as m using (detector, quantity)
where m.measure = 'matches'
