-- One row per method and detector: how often the primary setting's keypoint cap is reached
-- (section 4.7). A seeded method counts seed-image pairs.
--   denominator_saturation: The proportion in which both reach it, so that q_norm's denominator
--     is the cap.
select
    study,
    dataset,
    detector,
    method,
    cap,
    count(distinct item_id) as n_items,
    avg((reference_keypoints >= cap)::integer) as reference_saturation,
    avg((keypoints >= cap)::integer) as candidate_saturation,
    avg((least(keypoints, reference_keypoints) >= cap)::integer) as denominator_saturation
from feature_fits
where stage = 'features' and setting = 'primary'
group by all
