-- One row per data set, method and ORB cap of the sweep (section 3.11).
--   q_norm_change: The mean change in q_norm from the blurred input.
with fits as (
    select
        *,
        max(if(method = 'blur', q_norm, null)) over (partition by study, dataset, item_id, cap)
            as blur_q_norm
    from feature_fits
    where stage = 'orb_cap'
)

select
    study,
    dataset,
    method,
    setting,
    cap,
    count(distinct item_id) as n_items,
    avg((reference_keypoints >= cap)::integer) as reference_saturation,
    avg((keypoints >= cap)::integer) as candidate_saturation,
    exact_mean(q_norm - blur_q_norm) as q_norm_change
from fits
where blur_q_norm is not null
group by all
