-- One row per stretch of an input that moves enough for its matches to be compared with the
-- others', or that has no flow at all. Only moving points count as matches, so a nearly still
-- stretch has few however sharp it is. A pair moves enough where most of the view moves by over 8
-- px, or where it has half of the recording's median motion, as is usual when a drone films a
-- distant scene.
--   start_s: The time of its first frame, from the start of the recording.
--   end_s: The time of its last.
--   blur_effect: How blurred it looks, from 0 for sharp to 1.
--   net_matches: Its correct minus wrong matches. A pair that has no flow counts as 0.
--   most_blurred: The frame with the highest `blur_effect`.
with frames as (
    select
        t.*,
        median(t.motion_px) filter (where t.net_matches is not null)
            over (partition by t.study, t.dataset, t.item_id) as usual_px,
        if(
            t.net_matches is null, t.lost_pair,
            t.motion_px * g.gap > 8 or 2 * t.motion_px >= usual_px
        ) as moves
    from timeline as t
    inner join stretches as g
        on (t.study, t.dataset, t.item_id, t.frame) = (g.study, g.dataset, g.item_id, g.part)
    where t.method = 'blur'
)

select
    study,
    dataset,
    item_id,
    stretch,
    min(time_s) as start_s,
    max(time_s) as end_s,
    exact_mean(blur_effect) as blur_effect,
    exact_mean(if(moves, coalesce(net_matches, 0), null)) as net_matches,
    first(frame order by blur_effect desc nulls last, frame asc) as most_blurred
from frames
group by all
having 2 * count(*) filter (where moves) >= count(lost_pair) and bool_or(moves)
