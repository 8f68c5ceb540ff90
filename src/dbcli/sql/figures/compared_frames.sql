-- Two rows per data set, question, user's method and baseline: the frames on which the method gains
-- least and most at the question's metric. Ties go to the first frame.
--   choice: `worst` or `best`.
--   value: The method's value there.
--   baseline_value: The baseline's.
--   gain: The change from the baseline, turned so that more is better. A loss is negative.
--   n_frames: The frames that both were scored on.
--   n_losing: Those of them on which the method loses.
--   zoom: The setting under which `example_pictures` has the close-ups of these two methods.
with frames as (
    select
        v.study,
        v.stage,
        v.dataset,
        q.question,
        v.metric,
        v.item_id,
        v.part,
        v.partner,
        list(v.method) as methods,
        list(v.value) as scores
    from judged_values as v
    inner join question_metrics as q using (study, stage, dataset, metric)
    left join study_methods as u using (study, method)
    where u.method is not null or v.method = 'blur'
    group by all
),

sides as (
    select
        *,
        unnest(methods) as method,
        unnest(scores) as value
    from frames
),

contrasts as (
    select
        * exclude (methods, scores),
        unnest(methods) as baseline,
        unnest(scores) as baseline_value
    from sides
    where method != 'blur'
),

choices (choice, sign) as (
    values ('worst', 1), ('best', -1)
)

select
    c.study,
    c.stage,
    c.dataset,
    c.question,
    c.metric,
    c.method,
    c.baseline,
    h.choice,
    c.item_id,
    c.part,
    c.value,
    c.baseline_value,
    m.direction * (c.value - c.baseline_value) as gain,
    count(*) over contrast as n_frames,
    count(*) filter (where gain < 0) over contrast as n_losing,
    zoom_setting(c.method, c.baseline) as zoom
from contrasts as c
inner join metrics as m using (metric)
cross join choices as h
where c.method != c.baseline
window contrast as (partition by c.study, c.stage, c.dataset, c.method, c.baseline, h.choice)
qualify row_number() over (contrast order by h.sign * gain, c.item_id, c.part) = 1
