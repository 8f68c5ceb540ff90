-- One row per recording, user's tracker and method. Runs with the very same poses count as one.
-- The figures are medians over the runs that are not lost, and null where all are.
--   n_runs: The distinct runs that are scored.
--   n_lost: Those of them that are lost.
--   n_pending: The runs that are still to be made or scored.
--   coverage: The median share of the recording's seconds that hold a pose, lost runs included.
--   why: The most frequent cause of a lost run, else null.
--   misfit: Where most of the runs that are not lost have a `misfit`, each of those. Else null.
--   ranked: Each run's ATE in rising order, with infinity for a lost one.
--   spread_m: The median distance of a run's ATE from their median.
select
    study,
    dataset,
    item_id,
    tracker,
    method,
    count(lost) as n_runs,
    count(*) filter (where lost) as n_lost,
    count(*) - count(lost) as n_pending,
    median(ate_rmse_m) filter (where not lost) as ate_rmse_m,
    median(rpe_translation_m) filter (where not lost) as rpe_translation_m,
    median(rpe_rotation_deg) filter (where not lost) as rpe_rotation_deg,
    median(scale) filter (where not lost) as scale,
    bool_or(scaled) as scaled,
    median(coverage) as coverage,
    mode(why order by why) as why,
    median(n_matched) filter (where not lost) as n_matched,
    median(still_ate_m) filter (where not lost) as still_ate_m,
    median(still_rotation_deg) filter (where not lost) as still_rotation_deg,
    if(
        2 * count(misfit) filter (where not lost) > n_runs - n_lost,
        string_agg(distinct misfit, '; in other runs ' order by misfit) filter (where not lost),
        null
    ) as misfit,
    median(scaled_ate_m) filter (where not lost) as scaled_ate_m,
    list_sort(list(if(lost, 'inf'::double, ate_rmse_m)) filter (where lost is not null))
        as ranked,
    mad(ate_rmse_m) filter (where not lost) as spread_m
from tracker_runs
where not repeated
group by study, dataset, item_id, tracker, method
