-- One row per recording, user's tracker and method. Runs with the very same poses count as one.
-- The figures are medians over the runs that are not lost, and null where all are.
--   n_runs: The distinct runs that are scored.
--   n_lost: Those of them that are lost.
--   n_pending: The runs that are still to be made or scored.
--   coverage: The median share of the recording's seconds that hold a pose, lost runs included.
--   why: The most frequent cause of a lost run, else null.
--   misfit: Where most of the runs that are not lost have a `misfit`, each of those. Else null.
--   ranked: Each run's `error` in rising order, with infinity for a lost one.
--   spread_m: The median distance of a run's ATE from their median.
--   score: The figure that `judged_by` names.
--   error: The ATE, or without ground truth what the flow agreement lacks to 1.
--   still_error: The same for a camera that never moves.
--   spread: The median distance of a run's `error` from their median.
--   posed_share: The median share of the frames that have a pose, lost runs included.
--   n_triples: The fewest triples on which the flow agreement of a run that is not lost rests.
--   n_dropped: The most triples that such a run lacks, since too few corners could be followed.
with runs as (
    select
        *,
        if(judged_by = 'ate_rmse_m', ate_rmse_m, flow_agreement) as run_score,
        if(judged_by = 'ate_rmse_m', ate_rmse_m, 1 - flow_agreement) as run_error,
        if(judged_by = 'ate_rmse_m', still_ate_m, 1 - still_flow_agreement) as run_still_error
    from tracker_runs
    where not repeated
)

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
    list_sort(
        list(coalesce(if(lost, null, run_error), 'inf'::double)) filter (where lost is not null)
    ) as ranked,
    mad(ate_rmse_m) filter (where not lost) as spread_m,
    min(judged_by) as judged_by,
    median(flow_agreement) filter (where not lost) as flow_agreement,
    median(run_score) filter (where not lost) as score,
    median(run_error) filter (where not lost) as error,
    median(run_still_error) filter (where not lost) as still_error,
    mad(run_error) filter (where not lost) as spread,
    median(posed_share) as posed_share,
    min(n_triples) filter (where not lost) as n_triples,
    max(n_dropped) filter (where not lost) as n_dropped
from runs
group by study, dataset, item_id, tracker, method
