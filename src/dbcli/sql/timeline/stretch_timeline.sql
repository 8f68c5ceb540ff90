-- One row per recording, method and stretch that is scored: the means of `timeline` over its
-- frames.
--   start_s: The time of its first frame, from the start of the recording.
--   end_s: The time of its last.
--   blur_effect: How blurred the input looks, from 0 for sharp to 1.
--   motion_px: How far the median pixel moves from one frame to the next.
--   psnr: The method's RGB PSNR, in dB.
--   net_matches: Its correct minus wrong matches.
--   step_accuracy: The built-in tracker's step accuracy.
--   psnr_gain: The change in PSNR from the input, on the frames that both have.
--   matches_gain: The same for net matches.
--   accuracy_gain: The same for step accuracy.
--   lost_steps: The share of the built-in tracker's steps that are lost.
--   lost_pairs: The share of the pairs that are lost. See `timeline`.
--   most_blurred: The frame with the highest `blur_effect`.
with frames as materialized (
    select * from timeline
)

select
    m.study,
    m.dataset,
    m.item_id,
    m.method,
    m.stretch,
    min(m.time_s) as start_s,
    max(m.time_s) as end_s,
    exact_mean(m.blur_effect) as blur_effect,
    exact_mean(m.motion_px) as motion_px,
    exact_mean(m.psnr) as psnr,
    exact_mean(m.net_matches) as net_matches,
    exact_mean(m.step_accuracy) as step_accuracy,
    exact_mean(m.psnr - i.psnr) as psnr_gain,
    exact_mean(m.net_matches - i.net_matches) as matches_gain,
    exact_mean(m.step_accuracy - i.step_accuracy) as accuracy_gain,
    exact_mean(m.lost_step::integer) as lost_steps,
    exact_mean(m.lost_pair::integer) as lost_pairs,
    count(*) filter (where m.broken) as n_broken,
    first(m.frame order by m.blur_effect desc nulls last, m.frame asc) as most_blurred
from frames as m
left join frames as i
    on (m.study, m.dataset, m.item_id, m.frame, 'blur') = (
        i.study, i.dataset, i.item_id, i.frame, i.method
    )
group by all
