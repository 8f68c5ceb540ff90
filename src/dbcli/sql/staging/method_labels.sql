-- One row per built-in method in any plan, with the parts of its label and its printed name.
--   family: The branch, such as `radon` or `fallback`.
--   printed: Whether it follows the paper's equations as printed, with their angle errors.
--   length_px: The kernel's length, where the label sets it.
--   iterations: T, where the label sets it.
--   reference_assisted: Whether it sees the reference, and so is a bound and no usable method.
--   method_order: The method's place in a table: by branch, the printed form first.
--   family_label: The branch's name in the report.
with families (place, family, family_label, reference_assisted) as (
    values
        (1, 'blur', 'Blur input', false),
        (2, 'sharp', 'Unblurred frames', true),
        (3, 'placebo', 'Placebo', false),
        (4, 'sharpen', 'Unsharp mask', false),
        (5, 'fixed', 'Fixed', false),
        (6, 'tensor', 'Structure tensor', false),
        (7, 'radon', 'Fourier–Radon', false),
        (8, 'radon_plus90', 'Fourier–Radon +90°', false),
        (9, 'random', 'Random mean', false),
        (10, 'true', 'True direction', true),
        (11, 'adaptive', 'Adaptive', false),
        (12, 'local', 'Local 2×2', false),
        (13, 'fallback', 'Confidence fallback', false),
        (14, 'wiener', 'Wiener', false),
        (15, 'discrepancy', 'RL + discrepancy', false),
        (16, 'tv', 'RL-TV + discrepancy', false),
        (17, 'oracle_candidate', 'Oracle candidate', false),
        (18, 'oracle_joint', 'Joint oracle (reference-assisted)', true),
        (19, 'oracle_angle', 'Angle-only oracle (reference-assisted)', true)
),

labels as (
    select method from plan
    anti join taken_labels using (study, method)
    union
    select unnest(['oracle_joint', 'oracle_angle']) as method
),

parts as (
    select
        method,
        regexp_replace(method, '(_printed)?(_l\d+)?(_t\d+)?$', '') as family,
        contains(method, '_printed') as printed,
        try_cast(regexp_extract(method, '_l(\d+)', 1) as integer) as length_px,
        try_cast(regexp_extract(method, '_t(\d+)', 1) as integer) as iterations
    from labels
)

select
    p.method,
    p.family,
    p.printed,
    p.length_px,
    p.iterations,
    f.reference_assisted,
    f.family_label || if(p.printed, ' (as printed)', '') as family_label,
    concat(
        f.family_label, if(p.printed, ' (as printed)', ''),
        ', L = ' || p.length_px, ', T = ' || p.iterations
    ) as label,
    row_number() over (
        order by f.place asc, p.printed desc, p.iterations asc nulls first, p.length_px asc
    ) as method_order
from parts as p
inner join families as f using (family)
where p.family != 'sharpen' or p.method = 'sharpen' -- A label such as `sharpen_t2` is a user's.
