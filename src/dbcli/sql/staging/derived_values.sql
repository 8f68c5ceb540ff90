-- One row per value that follows from other results: the scores of whole trajectories, and the
-- paper's own.
with scores_by_quantity as (
    unpivot trajectory_scores -- noqa: PRS
    on columns(* exclude (study, dataset, item_id, method, seed, detector))::double
    into name quantity value value
)

select * from paper_values -- noqa: AM04
union all
select
    s.study,
    'odometry' as stage,
    s.dataset,
    s.item_id as group_id,
    s.item_id,
    s.method,
    s.seed,
    'primary' as setting,
    m.metric,
    s.value
from scores_by_quantity as s
inner join metrics as m using (detector, quantity)
union all
select * from noise_run_values -- noqa: AM04
