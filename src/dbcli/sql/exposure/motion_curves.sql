-- One row per study, data set of recordings, question, method and band of motion: the question's
-- metric on the frames that move so much. Bands have equal numbers of frames, over all exposures.
-- Frames of a recording are not independent, so this describes and tests nothing.
--   dataset: The name that the user gave it.
--   axis: `blur_px` for rendered frames and `motion_px` for recorded ones. See `frame_motion`.
--   band: From 1, for the frames that move least, to at most 6.
--   length_px: The median length of the blur, or motion from frame to frame, in that band.
--   value: The mean over its frames.
--   change: The mean of the method minus `blur`.
--   n_frames: The frames or steps. The band has no row for a method that lacks any of them.
with valued as materialized (
    select * from question_values
),

-- Flow is known for the first frame of each pair. The others take the last one's.
inputs as (
    select
        v.*,
        x.named_as,
        m.axis,
        m.length_px
    from valued as v
    asof inner join frame_motion as m
        on
            v.study = m.study and v.dataset = m.dataset and v.item_id = m.item_id
            and v.part >= m.part
    inner join exposures as x on v.dataset = x.dataset
    where v.method = 'blur'
),

banded as (
    select
        *,
        1 + (row_number() over ranked - 1) * least(greatest(count(*) over alike // 2, 1), 6)
        // count(*) over alike as band
    from inputs
    where length_px is not null
    window
        alike as (partition by study, named_as, axis, metric),
        ranked as (alike order by length_px, dataset, item_id, part)
),

sized as (
    select
        *,
        count(*) over (partition by study, named_as, axis, metric, band) as n_frames
    from banded
)

select
    b.study,
    b.named_as as dataset,
    b.question,
    b.metric,
    v.method,
    b.axis,
    b.band,
    median(b.length_px) as length_px,
    exact_mean(v.value) as value,
    exact_mean(v.value - b.value) as change,
    b.n_frames
from sized as b
inner join valued as v using (study, dataset, metric, item_id, part)
where v.partner is not distinct from b.partner
group by all
having count(*) = b.n_frames
