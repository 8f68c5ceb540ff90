-- One row per user's method that belongs to a series: five or more labels that differ only in their
-- last number, such as `e1` to `e50`. Decimal fractions, as in `lr0.01`, make no series.
--   series: The label with `#` for that number.
--   step: The number.
--   is_last: Whether it has the series' highest number.
with split as (
    select
        study,
        method,
        regexp_extract(method, '^(.*\D|)(\d{1,12})(\D*)$', ['head', 'digits', 'tail']) as parts
    from study_methods
),

numbered as (
    select
        study,
        method,
        struct_extract(parts, 'head') || '#' || struct_extract(parts, 'tail') as series,
        try_cast(struct_extract(parts, 'digits') as bigint) as step
    from split
)

select
    study,
    method,
    series,
    step,
    step = max(step) over members as is_last
from numbered
where step is not null and not regexp_matches(series, '\d\.#')
window members as (partition by study, series)
qualify count(*) over members >= 5 and count(distinct step) over members = count(*) over members
