-- One row per data set, user's tracker and contrast: its recordings' changes, counted as in
-- `endpoint_counts`. The scores are means over the recordings on which both sides have one.
--   mean: The mean of the recordings' changes.
--   gains: The recordings' gains in rising order, where every recording has one.
--   n_runs: The fewest distinct runs that either side has on a recording.
--   least_p: The least p-value that the rank test can give with these numbers of runs.
--   unpaired: A recording on which one side has no runs, else null.
--   without_triples: A recording with too few triples for its flow agreement, else null.
--   n_pending: The runs that are still to be made or scored.
--   n_all_lost: The recordings on which every run of both sides is lost.
--   newly_lost: The recordings on which the method's share of lost runs is higher by over a half.
--   rescued: The recordings on which it is the other way round.
--   more_lost: The method's share of lost runs minus the baseline's, summed over the recordings.
--   misfit: A recording's `misfit` that is beyond doubt; or a doubtful scale, where fitting it
--     would put half of the recordings on another side. Else null.
--   method_fault: The `reason_code` for which the method cannot be called better, else null.
--   baseline_fault: The same for the baseline.
with marked as (
    -- `own.x` is a field of a struct, and names no table.
    -- noqa: disable=RF01,RF03
    select
        *,
        coalesce(own.judged_by, other.judged_by) as judged_by,
        if(judged_by = 'ate_rmse_m', -change, change) as gain,
        own.n_lost / own.n_runs - other.n_lost / other.n_runs as excess,
        if(change is null, null, coalesce(own.misfit, other.misfit)) as suspicion,
        other.scaled_ate_m / own.scaled_ate_m as scaled_gain,
        (scaled_gain > 1.1)::integer - (1.1 * scaled_gain < 1)::integer as scaled_side
    from tracker_contrasts
)

select
    study,
    'tracking' as stage,
    dataset,
    tracker,
    method,
    baseline,
    tracker || '_' || min(judged_by) as metric,
    if(min(judged_by) = 'ate_rmse_m', -1, 1) as direction,
    count(*) as n_groups,
    n_groups as n_items,
    n_groups as n_units,
    if(n_groups >= least_units(), 'scenes', 'recordings') as scope,
    count(*) filter (where side > 0) as better_groups,
    count(*) filter (where side < 0) as worse_groups,
    better_groups as better_units,
    worse_groups as worse_units,
    exact_mean(if(change is null, null, other.score)) as baseline_value,
    exact_mean(if(change is null, null, own.score)) as value,
    quantile_cont(change, 0.5) as effect,
    exact_mean(change) as mean,
    if(count(change) = count(*), list(gain order by gain), null) as gains,
    first(item_id order by side, -excess, gain, item_id) as worst_group,
    min(least(own.n_runs, other.n_runs)) as n_runs,
    2 * exp(sum(
        lgamma(own.n_runs + 1) + lgamma(other.n_runs + 1) - lgamma(own.n_runs + other.n_runs + 1)
    )) as least_p,
    min(format('{} has no runs on {}', if(own is null, method, baseline), item_id))
    filter (where own is null or other is null) as unpaired,
    min(item_id) filter (
        where judged_by = 'flow_agreement' and least(own.n_triples, other.n_triples) < least_units()
    ) as without_triples,
    sum(own.n_pending + other.n_pending)::bigint as n_pending,
    count(*) filter (where own.n_lost = own.n_runs and other.n_lost = other.n_runs) as n_all_lost,
    count(*) filter (where is_newly_lost(own, other)) as newly_lost,
    count(*) filter (where is_newly_lost(other, own)) as rescued,
    round(sum(excess), 9) as more_lost,
    coalesce(min(suspicion) filter (where scaled_side is null), if(
        2 * count(suspicion) filter (where scaled_side != side) >= count(*), min(suspicion), null
    )) as misfit,
    hollow_gain(list(own), list(other)) as method_fault,
    hollow_gain(list(other), list(own)) as baseline_fault
from marked
group by study, dataset, tracker, method, baseline
