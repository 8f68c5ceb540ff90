-- One row per stage, contrast and endpoint: its units' changes, and how many are gains and losses.
--   gains: Each unit's change, turned so that more is better, in rising order.
--   n_stretches: The units that are stretches.
--   count_noise: How much a mean count of matches varies by chance: √(count / frames), with the
--     larger of the two counts. Null for other metrics.
with changes as materialized (
    select * from unit_changes
),

placebo as (
    select
        study,
        stage,
        dataset,
        metric,
        unnest(seed_changes) as change,
        n_frames
    from changes
    where method = 'placebo'
),

noise as (
    select
        study,
        stage,
        dataset,
        metric,
        median(abs(change)) as jitter,
        greatest(exact_mean(abs(change)), 2 * abs(weighted_mean(change, n_frames))) as placebo_floor
    from placebo
    group by study, stage, dataset, metric
),

means as (
    select
        study,
        stage,
        dataset,
        method,
        baseline,
        metric,
        scope,
        list_unique(flatten(list(items)))::bigint as n_items,
        sum(n_frames)::bigint as n_frames,
        count(stretch) as n_stretches,
        weighted_mean(change, n_frames) as over_frames,
        weighted_mean(baseline_value, n_frames) as baseline_value,
        quantile_cont(change, 0.5) as median_change,
        exact_mean(change) as over_units
    from changes
    group by all
),

floors as (
    select
        m.*,
        e.direction,
        n.jitter,
        if(
            e.quantity in ('net_matches', 'net_anchored'),
            sqrt(greatest(m.baseline_value, m.baseline_value + m.over_frames, 0) / m.n_frames), null
        ) as count_noise,
        case
            when m.scope = 'scenes' then n.jitter
            -- Noise costs a clean input far more PSNR than a blurred one, so it is no yardstick.
            when starts_with(e.quantity, 'psnr') then 0.05
            else greatest(n.placebo_floor, if(m.baseline = 'blur', null, count_noise))
        end as noise_floor,
        -- Without a placebo, only a rounding error is a tie.
        coalesce(noise_floor, 0) + 1e-12 as tie
    from means as m
    inner join endpoints as e using (metric)
    left join noise as n using (study, stage, dataset, metric)
),

by_group as (
    select
        study,
        stage,
        dataset,
        method,
        baseline,
        metric,
        c.group_id,
        f.tie,
        f.direction * weighted_mean(c.change, c.n_frames) as gain,
        list(f.direction * c.change) as gains
    from changes as c
    inner join floors as f using (study, stage, dataset, method, baseline, metric)
    group by study, stage, dataset, method, baseline, metric, c.group_id, f.tie, f.direction
),

sides as (
    select
        * exclude (group_id, tie, gain, gains),
        count(*) as n_groups,
        count(*) filter (where gain > tie) as better_groups,
        count(*) filter (where gain < -tie) as worse_groups,
        first(group_id order by gain, group_id) as worst_group,
        list_sort(flatten(list(gains))) as gains
    from by_group
    group by all
)

select
    s.*, -- noqa: AM04
    f.direction,
    f.scope,
    f.n_items,
    f.n_frames,
    len(s.gains) as n_units,
    f.n_stretches,
    if(f.scope = 'scenes', f.median_change, f.over_frames) as effect,
    if(f.scope = 'scenes', f.over_units, f.over_frames) as mean,
    f.baseline_value,
    f.baseline_value + f.over_frames as value,
    len(list_filter(s.gains, lambda gain: gain > f.tie)) as better_units,
    len(list_filter(s.gains, lambda gain: gain < -f.tie)) as worse_units,
    f.jitter,
    f.noise_floor,
    f.count_noise
from sides as s
inner join floors as f using (study, stage, dataset, method, baseline, metric)
