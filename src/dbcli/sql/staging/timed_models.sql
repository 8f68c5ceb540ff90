-- One row per data set and user's model: what its time is stored under in `timings`. Data sets with
-- frames of one size, such as the exposures of one recording, share a time.
--   model: Identifies the code or weights, with their options.
--   pixels: The median size of the data set's frames.
with sizes as (
    select
        dataset,
        quantile_disc(width::bigint * height, 0.5) as pixels
    from input_frames
    group by dataset
)

select
    m.dataset,
    m.method,
    coalesce(
        m.details ->> 'timed_model', -- A method that is passed on has no function or options.
        sha256(concat_ws(' ', m.digest, m.details ->> 'function', m.details ->> 'options'))
    ) as model,
    s.pixels
from methods as m
inner join sizes as s using (dataset)
where m.kind != 'folder'
