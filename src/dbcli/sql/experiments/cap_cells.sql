-- One row per data set, method and ORB cap of the sweep (section 3.11).
--   reference_saturation: The proportion of references that reach the cap.
--   candidate_saturation: The proportion of the method's outputs that reach it.
--   q_norm_change: The mean change in q_norm from the blurred input.
with fits as (
    select * from feature_fits
    where stage = 'orb_cap'
)

select
    f.study,
    f.dataset,
    f.method,
    f.cap,
    count(distinct f.item_id) as n_items,
    avg((f.reference_keypoints >= f.cap)::integer) as reference_saturation,
    avg((f.keypoints >= f.cap)::integer) as candidate_saturation,
    exact_mean(f.q_norm - b.q_norm) as q_norm_change
from fits as f
inner join fits as b using (study, dataset, item_id, cap)
where b.method = 'blur'
group by all
