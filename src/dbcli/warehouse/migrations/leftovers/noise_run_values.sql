-- One row per run with added noise: its ATE. Only a warehouse of format 2 plans such runs, and they
-- leave with its next `compute`.
select
    p.study,
    p.stage,
    p.dataset,
    p.group_id,
    p.item_id,
    p.method,
    p.seed,
    p.setting,
    m.metric,
    sqrt(list_dot_product(t.ate_m, t.ate_m) / len(t.ate_m)) as value
from plan as p
inner join trajectory_facts as t using (key)
inner join metrics as m using (detector)
where p.setting != 'primary' and m.quantity = 'ate_rmse_m'
