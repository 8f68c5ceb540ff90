-- One row per direction source, kernel length and metric on the subset: the change from the blurred
-- input. The complete form of Table 7, for any lengths (section 3.9).
--   source: The method's label without its length.
--   length_px: The kernel's length.
select
    e.study,
    e.dataset,
    e.method,
    regexp_replace(e.method, '_l\d+', '') as source,
    m.length_px,
    e.metric,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high,
    e.median,
    e.iqr,
    e.improved_items,
    e.improved_groups
from bootstrap_effects as e
inner join method_labels as m using (method)
where
    e.stage = 'length' and e.setting = 'primary' and e.baseline = 'blur'
    and m.length_px is not null
