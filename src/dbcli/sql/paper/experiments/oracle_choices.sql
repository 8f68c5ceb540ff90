-- One row per image and oracle: the candidate kernel with the highest PSNR (section 3.3). The
-- reference makes the choice, so these are upper bounds and no usable methods. `oracle_joint`
-- chooses angle and length; `oracle_angle` the angle alone. Ties go to the shorter, lower one.
--   length_px: The chosen length.
--   angle_deg: The chosen angle.
--   psnr: Its PSNR, in dB.
--   n_candidates: How many kernels it was chosen from.
--   reference_assisted: Always true.
with candidates as (
    select
        p.*,
        setting_value(p.setting, 'length_px') as length_px,
        setting_value(p.setting, 'angle_deg') as angle_deg,
        f.value as psnr
    from plan as p
    inner join facts as f using (key)
    where p.stage = 'oracle' and p.method = 'oracle_candidate'
),

oracles as (
    select
        study,
        unnest(['oracle_joint', 'oracle_angle']) as method,
        unnest([null, (config ->> '$.oracle.angle_only_length_px')::integer]) as only_length_px
    from studies
)

select
    c.study,
    c.stage,
    c.dataset,
    c.group_id,
    c.item_id,
    o.method,
    arg_min(c.length_px, (-c.psnr, c.length_px, c.angle_deg)) as length_px,
    arg_min(c.angle_deg, (-c.psnr, c.length_px, c.angle_deg)) as angle_deg,
    max(c.psnr) as psnr,
    count(*) as n_candidates,
    true as reference_assisted
from candidates as c
inner join oracles as o using (study)
where o.only_length_px is null or c.length_px = o.only_length_px
group by all
