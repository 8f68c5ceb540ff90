-- Two rows per data set and method: the frames on which it gains and loses most at the metric that
-- answers `matches`. Ties go to the first frame.
--   choice: `best` or `worst`.
--   value: The method's value there.
--   blur_value: The blurred input's.
with scored as (
    select
        v.*,
        m.quantity,
        max(if(v.method = 'blur', v.value, null))
            over (partition by v.study, v.dataset, v.item_id, v.part) as blur_value
    from cell_values as v
    semi join question_metrics using (study, stage, dataset, metric)
    inner join metrics as m using (metric)
    where v.stage = 'two_view' and v.setting = 'primary' and v.seed is null
),

choices (choice, sign) as (
    values ('best', -1), ('worst', 1)
)

select
    s.study,
    s.dataset,
    s.method,
    c.choice,
    s.item_id,
    s.part,
    s.metric,
    s.quantity,
    s.value,
    s.blur_value
from scored as s
cross join choices as c
where s.method not in ('blur', 'sharp') and s.blur_value is not null
qualify row_number() over (
    partition by s.study, s.dataset, s.method, c.choice
    order by c.sign * (s.value - s.blur_value), s.item_id, s.part
) = 1
