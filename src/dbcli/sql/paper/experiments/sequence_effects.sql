-- One row per sequence, detector and method: equation 21, with seeds averaged.
--   blur_ate_m: The blurred input's ATE RMSE.
--   processed_ate_m: The method's ATE RMSE.
--   ate_change_m: The second minus the first.
--   pnp_success_change: The change in the share of steps with a pose.
select
    m.study,
    m.dataset,
    m.detector,
    m.method,
    m.item_id,
    exact_mean(b.ate_rmse_m) as blur_ate_m,
    exact_mean(m.ate_rmse_m) as processed_ate_m,
    exact_mean(m.ate_rmse_m - b.ate_rmse_m) as ate_change_m,
    exact_mean(m.pnp_success - b.pnp_success) as pnp_success_change
from trajectory_scores as m
inner join trajectory_scores as b using (study, dataset, item_id, detector)
where b.method = 'blur' and m.method != 'blur'
group by all
