-- One row per study, data set, question, method and band of blur: the question's metric on the
-- frames that are so blurred. Bands have equal numbers of frames, over all exposures. Frames of
-- a scene are not independent, so this describes and tests nothing.
--   dataset: The name that the user gave it.
--   axis: What stands for the blur. For pairs `input_psnr`, the input's PSNR at the question
--     `pixels`, in dB. For recordings `blur_px` or `motion_px`, as in `frame_motion`.
--   band: From 1, for the least blurred frames, to at most 6.
--   blur: The band's median on that axis.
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
        m.length_px as blur
    from valued as v
    asof inner join frame_motion as m
        on
            v.study = m.study and v.dataset = m.dataset and v.item_id = m.item_id
            and v.part >= m.part
    inner join exposures as x on v.dataset = x.dataset
    where v.method = 'blur' and v.part is not null
    union all by name
    select
        v.*,
        v.dataset as named_as,
        'input_psnr' as axis,
        p.value as blur
    from valued as v
    inner join valued as p using (study, dataset, item_id, method)
    where v.method = 'blur' and v.part is null and p.question = 'pixels'
),

banded as (
    select
        *,
        1 + (row_number() over ranked - 1) * least(greatest(count(*) over alike // 2, 1), 6)
        // count(*) over alike as band
    from inputs
    where blur is not null
    window
        alike as (partition by study, named_as, axis, metric),
        ranked as (
            alike order by if(axis = 'input_psnr', -blur, blur), dataset, item_id, part, partner
        )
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
    median(b.blur) as blur,
    exact_mean(v.value) as value,
    exact_mean(v.value - b.value) as change,
    b.n_frames
from sized as b
inner join valued as v using (study, dataset, metric, item_id)
where v.part is not distinct from b.part and v.partner is not distinct from b.partner
group by all
having count(*) = b.n_frames
