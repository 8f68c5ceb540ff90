-- Among the pairs of runs on one clip that clearly differ in ATE, by a factor of 1.5 and by 1 mm:
-- how often each measure is better for the run with the lower ATE. A tie counts as half.
-- An ATE is flattered by leaving frames out, so it can rank only runs that pose about as many.
with runs as (
    select
        r.item_id,
        r.method,
        r.run,
        r.ate_rmse_m,
        r.posed_share,
        r.flow_agreement,
        max(if(t.quantity = 'track_length', t.value, null)) as track_length,
        max(if(t.quantity = 'reprojection_px', -t.value, null)) as reprojection_error,
        max(m.value) as net_matches
    from tracker_runs as r
    inner join tracker_metrics as t using (study, dataset, item_id, tracker, method, run)
    inner join measurements as m using (study, dataset, item_id, method)
    where m.metric = 'sift_net_matches' and not r.lost
    group by all
),

measured as (
    unpivot runs on flow_agreement, track_length, reprojection_error, net_matches
    into name measure value value
),

pairs as (
    select
        a.measure,
        a.item_id,
        abs(a.posed_share - b.posed_share) <= 0.1 as pose_as_many,
        (sign(a.value - b.value) + 1) / 2 as is_right
    from measured as a
    inner join measured as b using (item_id, measure)
    where b.ate_rmse_m > greatest(1.5 * a.ate_rmse_m, a.ate_rmse_m + 0.001)
)

select
    pose_as_many,
    measure,
    count(distinct item_id) as clips,
    count(*) as pairs,
    round(100 * avg(is_right)) as percent_right
from pairs
group by all
order by pose_as_many desc, percent_right desc
