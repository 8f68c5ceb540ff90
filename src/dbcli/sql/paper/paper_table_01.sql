-- Table 1: the synthetic check of the angle convention. One row per direction source. The
-- conditions share textures and levels, so they are no replications and get no interval.
--   n_conditions: The number of known blurs.
--   mean_error_deg: The mean axial error (equation 3).
--   median_error_deg: The median axial error.
--   within_15_deg: The proportion of conditions with an error of at most 15°.
--   psnr_change: The mean change in PSNR, in dB, from deblurring at the true length.
--   stand_ins: The data sets for whose texture a bundled photograph stands in, else null.
with sources as (
    select
        study,
        method,
        count(*) as n_conditions,
        exact_mean(error_deg) as mean_error_deg,
        quantile_cont(error_deg, 0.5) as median_error_deg,
        avg((error_deg <= 15)::integer) as within_15_deg,
        exact_mean(psnr_change) as psnr_change,
        string_agg(distinct texture, ', ' order by texture) filter (where stand_in) as stand_ins
    from calibration_conditions
    group by all
)

select
    s.study,
    row_number() over (
        partition by s.study order by m.family = 'true', m.family, not m.printed
    ) as row_order,
    s.method,
    m.label,
    s.n_conditions,
    s.mean_error_deg,
    s.median_error_deg,
    s.within_15_deg,
    s.psnr_change,
    s.stand_ins
from sources as s
inner join method_labels as m using (method)
