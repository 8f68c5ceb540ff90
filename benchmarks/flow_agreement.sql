-- Among the pairs of runs on one clip that clearly differ in ATE, by a factor of 1.5 and by 1 mm:
-- how often each measure is better for the run with the lower ATE. A tie counts as half.
-- A run whose ATE lacks frames would be flattered, so each run needs a pose for nine in ten.
with runs as (
    select r.item_id, r.method, r.run, r.ate_rmse_m, r.flow_agreement,
        max(if(t.quantity = 'track_length', t.value, null)) as track_length,
        max(if(t.quantity = 'reprojection_px', -t.value, null)) as reprojection,
        max(m.value) as net_matches
    from tracker_runs as r
    inner join tracker_metrics as t using (study, dataset, item_id, tracker, method, run)
    inner join measurements as m using (study, dataset, item_id, method)
    where m.metric = 'sift_net_matches' and r.posed_share >= 0.9 and not r.lost
    group by all
),

measured as (
    unpivot runs on flow_agreement, track_length, reprojection, net_matches into name measure
),

pairs as (
    select a.measure, a.item_id, (sign(a.value - b.value) + 1) / 2 as named,
        'stamp' not in (a.method, b.method) as honest
    from measured as a
    inner join measured as b using (item_id, measure)
    where b.ate_rmse_m > greatest(1.5 * a.ate_rmse_m, a.ate_rmse_m + 0.001)
)

select
    measure,
    count(distinct item_id) as clips,
    count(*) as pairs,
    round(100 * avg(named)) as percent_right,
    round(100 * avg(named) filter (where honest)) as without_stamp
from pairs
group by measure
order by percent_right desc
