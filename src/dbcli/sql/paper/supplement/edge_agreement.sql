-- One row per method, tolerance and metric: the change from the blurred input in the precision,
-- recall and F1 of Canny edges against the reference's (Table 2's edge endpoint).
--   tolerance_px: How far an edge may lie from its partner.
select
    e.study,
    e.dataset,
    e.method,
    coalesce(
        setting_value(e.setting, 'tolerance_px'), (s.config ->> '$.edges.tolerances_px[0]')::double
    )::integer as tolerance_px,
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
inner join studies as s using (study)
where
    e.stage = 'features' and e.baseline = 'blur'
    and e.metric in ('edge_precision', 'edge_recall', 'edge_f1')
    and regexp_full_match(e.setting, 'primary|tolerance_px=\d+')
