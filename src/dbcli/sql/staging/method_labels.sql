-- One row per built-in method in any plan, with the parts of its label and its printed name.
--   family: The branch, such as `radon` or `fallback`.
--   printed: Whether it follows the paper's equations as printed, with their angle errors.
--   length_px: The kernel's length, where the label sets it.
--   iterations: T, where the label sets it.
--   reference_assisted: Whether it sees the reference, and so is a bound and no usable method.
--   family_label: The branch's name in the report.
with families (family, family_label, reference_assisted) as (
    values
    ('blur', 'Blur input', false),
    ('sharp', 'Unblurred frames (ceiling)', true),
    ('placebo', 'Placebo', false),
    ('fixed', 'Fixed', false),
    ('tensor', 'Structure tensor', false),
    ('radon', 'Fourier–Radon', false),
    ('radon_plus90', 'Fourier–Radon +90°', false),
    ('random', 'Random mean', false),
    ('true', 'True direction', true),
    ('adaptive', 'Adaptive', false),
    ('local', 'Local 2×2', false),
    ('fallback', 'Confidence fallback', false),
    ('wiener', 'Wiener', false),
    ('discrepancy', 'RL + discrepancy', false),
    ('tv', 'RL-TV + discrepancy', false),
    ('oracle_candidate', 'Oracle candidate', false),
    ('oracle_joint', 'Joint oracle (reference-assisted)', true),
    ('oracle_angle', 'Angle-only oracle (reference-assisted)', true)
),

labels as (
    select method from plan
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
    ) as label
from parts as p
inner join families as f using (family)
