-- One row per method, detector and point of the matching grid: the change in q_norm from the
-- blurred input (section 3.11). The points share their images, so they are no replications.
--   is_primary: Whether this is the primary setting.
select
    e.study,
    e.dataset,
    m.detector,
    e.method,
    e.setting = 'primary' as is_primary,
    if(is_primary, s.config ->> '$.features.model', regexp_extract(e.setting, '=(\w+)', 1))
        as model,
    coalesce(setting_value(e.setting, 'ratio'), (s.config ->> '$.features.ratio')::double) as ratio,
    coalesce(
        setting_value(e.setting, 'threshold_px'), (s.config ->> '$.features.threshold_px')::double
    ) as threshold_px,
    e.n_items,
    e.n_groups,
    e.mean,
    e.ci_low,
    e.ci_high
from bootstrap_effects as e
inner join studies as s using (study)
inner join metrics as m using (metric)
where
    e.stage = 'features' and e.baseline = 'blur' and m.quantity = 'q_norm'
    and (e.setting = 'primary' or starts_with(e.setting, 'model='))
    and list_contains(json_extract_string(s.config, '$.stages.features.measures[*]'), 'match_grid')
