-- One row per frame that the report shows beside its input for another reason than a score: the
-- first four broken frames of each method, and the input's own worst and best stretches.
--   stage: The first of the three questions' stages that has the frame, and so draws it.
--   zoom: The setting under which `example_pictures` has its close-ups.
with chosen as (
    select * from broken_frames -- noqa: AM04
    qualify row_number() over (partition by study, dataset, method order by item_id, part) <= 4
    union all by name
    select
        study,
        dataset,
        'blur' as method,
        item_id,
        part
    from worst_stretches
)

select
    c.study,
    min(p.stage) as stage,
    c.dataset,
    c.method,
    'blur' as baseline,
    c.item_id,
    c.part,
    zoom_setting(c.method, 'blur') as zoom
from chosen as c
inner join plan as p
    on
        c.study = p.study and c.dataset = p.dataset and c.item_id = p.item_id
        and c.method = p.method and c.part is not distinct from p.part
where p.measure in ('likeness', 'blur_effect')
group by all
