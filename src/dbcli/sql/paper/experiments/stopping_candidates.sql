-- One row per stopping branch and pair of λ and τ, scored on the calibration groups (section 3.14).
--   tv_weight: λ, the weight of the total-variation term.
--   multiplier: τ, the deviance at which the iteration stops.
--   q_norm_change: The change in ORB q_norm: the mean over data sets of the mean of group means.
--   psnr_change: The change in PSNR, averaged alike.
--   place: 1 for the pair that is locked. Ties go to PSNR, then to the smaller λ and τ.
with by_dataset as (
    select
        * exclude (group_id, n_items, total, mean),
        sum(n_items) as n_items,
        exact_mean(mean) as mean
    from group_effects
    -- Validation images have the primary setting, and only they do.
    where
        stage = 'stopping' and setting != 'primary' and baseline = 'blur'
        and metric in ('orb_q_norm', 'psnr')
    group by all
),

macro_means as (
    select
        study,
        method,
        setting_value(setting, 'tv_weight') as tv_weight,
        setting_value(setting, 'multiplier') as multiplier,
        exact_mean(if(metric = 'orb_q_norm', mean, null)) as q_norm_change,
        exact_mean(if(metric = 'psnr', mean, null)) as psnr_change,
        (sum(n_items) filter (where metric = 'orb_q_norm'))::integer as n_items
    from by_dataset
    group by all
)

select
    study,
    method,
    tv_weight,
    multiplier,
    q_norm_change,
    psnr_change,
    n_items,
    row_number() over (
        partition by study, method
        -- Equal changes in q_norm can differ by rounding, and must go to the tie-breakers.
        order by round(q_norm_change, 12) desc, psnr_change desc, tv_weight asc, multiplier asc
    ) as place
from macro_means
where q_norm_change is not null
