-- One row per known blur and direction source of the synthetic calibration (section 3.3).
--   texture: The data set that the texture represents, or `procedural`.
--   stand_in: Whether a bundled photograph stands in for that data set.
--   length_px: The blur's length.
--   true_angle_deg: The blur's angle.
--   noise_sigma: The standard deviation of the added noise.
--   angle_deg: The estimated angle.
--   error_deg: The axial error (equation 3), from 0 to 90.
--   psnr_change: The change in PSNR, in dB, from deblurring at that angle and the true length.
with outputs as (
    select
        study,
        group_id as texture,
        item_id,
        method,
        max(value) filter (where metric = 'angle_deg') as angle_deg,
        max(value) filter (where metric = 'psnr') as psnr
    from cell_values
    where stage = 'calibration' and setting = 'primary'
    group by all
),

conditions as (
    select
        *,
        -- A condition's name spells it: `gopro/l13_a-45.0_n0.01`.
        regexp_extract(item_id, '/l(.+)_a(.+)_n(.+)$', 1)::integer as length_px,
        regexp_extract(item_id, '/l(.+)_a(.+)_n(.+)$', 2)::double as true_angle_deg,
        regexp_extract(item_id, '/l(.+)_a(.+)_n(.+)$', 3)::double as noise_sigma,
        abs(angle_deg - true_angle_deg) % 180 as gap_deg,
        psnr - max(if(method = 'blur', psnr, null)) over (partition by study, item_id)
            as psnr_change
    from outputs
)

select
    c.study,
    c.texture,
    t.stand_in,
    c.length_px,
    c.true_angle_deg,
    c.noise_sigma,
    c.method,
    c.angle_deg,
    least(c.gap_deg, 180 - c.gap_deg) as error_deg,
    c.psnr_change
from conditions as c
left join calibration_textures as t using (study, texture)
where c.method != 'blur'
