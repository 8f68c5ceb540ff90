-- One row per method of a study, in the order in which the report lists them: the user's first,
-- the built-in branches next, and the controls last.
--   method_order: The method's place.
--   own: Whether it is the user's.
--   printed: Whether it follows the paper's equations as printed.
--   reference_assisted: Whether it sees the reference, and so is a bound and no usable method.
with listed as (
    select
        s.study,
        m.method,
        m.label,
        m.printed,
        m.reference_assisted,
        m.length_px,
        m.iterations,
        coalesce(list_position([
            'blur', 'radon', 'tensor', 'fixed', 'random', 'adaptive', 'local', 'fallback',
            'wiener', 'discrepancy', 'tv', 'sharpen', 'placebo'
        ], m.family), 99) as place
    from studies as s
    cross join method_labels as m
    anti join taken_labels using (study, method)
    union all by name
    select
        study,
        method,
        method as label,
        false as printed,
        false as reference_assisted,
        0 as place
    from study_methods
)

select
    study,
    method,
    label,
    row_number() over (
        partition by study
        order by place, length_px, iterations nulls first, printed, natural_key(method), method
    ) as method_order,
    place = 0 as own,
    printed,
    reference_assisted
from listed
