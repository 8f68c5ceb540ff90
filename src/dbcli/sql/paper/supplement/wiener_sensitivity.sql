-- One row per Wiener balance and metric on the subset: the change from the blurred input
-- (section 3.9). No balance is chosen from it.
--   balance: The filter's regularisation weight.
select
    e.study,
    e.dataset,
    e.method,
    coalesce(
        setting_value(e.setting, 'balance'), (s.config ->> '$.deconvolution.wiener_balance')::double
    ) as balance,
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
    e.stage = 'wiener' and e.baseline = 'blur'
    and regexp_full_match(e.setting, 'primary|balance=[^,]+')
