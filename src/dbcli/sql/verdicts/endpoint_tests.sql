-- One row per stage, contrast and endpoint, a user's tracker included: the rule, before any other
-- metric has its say. docs/verdicts.md states it.
--   doubt: The `reason_code` of the first condition that is not met. Null where all are.
--   detail: What `endpoint_evidence` needs to put that code into words.
with counted as materialized (
    select * from endpoint_counts -- noqa: AM04
    union all by name
    select * from tracker_counts
),

limits as materialized (
    select * from sign_limits
),

settings as materialized (
    select
        study,
        (config ->> '$.statistics.alpha')::double as alpha
    from studies
),

needs as (
    select
        c.study,
        c.n_groups,
        c.better_groups,
        c.worse_groups,
        min(l.n_groups) as groups_needed
    from (select distinct study, n_groups, better_groups, worse_groups from counted) as c -- noqa
    inner join limits as l using (study)
    where
        c.n_groups >= least_units() and 2 * greatest(c.better_groups, c.worse_groups) > c.n_groups
        and l.n_groups <= 1000
        and l.power <= binomial_tail(
            l.critical, l.n_groups, greatest(c.better_groups, c.worse_groups) / c.n_groups
        )
    group by all
),

tested as (
    select
        c.*,
        n.groups_needed,
        s.alpha,
        c.gains[c.n_groups + 1 - l.critical] as least_gain,
        c.gains[l.critical] as most_gain,
        greatest(c.better_groups, c.worse_groups) as majority,
        case
            when c.scope = 'scenes' then 'scenes'
            when c.tracker is null then 'stretches'
            else 'runs'
        end as tested_on,
        if(
            if(tested_on = 'stretches', c.direction * c.mean > 0, c.better_groups > c.worse_groups),
            1, -1
        ) as side,
        case tested_on
            when 'scenes' then least(1, 2 * binomial_tail(majority, c.n_groups, 0.5))
            when 'stretches' then f.p_value
            else r.p_value
        end as chance,
        coalesce(g.unreadable, false) or if(
            c.tracker is null,
            coalesce(list_has_any(g.methods, [c.method, c.baseline, 'placebo']) or list_has_any(
                g.user_results,
                [[d.measure, c.method], [d.measure, c.baseline], [d.measure, 'placebo']]
            ), false),
            c.n_pending > 0 or r.p_value is null
        ) as incomplete,
        coalesce(m.method, b.method) is not null and z.n_scored >= least_units() as lacks_frames
    from counted as c
    inner join settings as s using (study)
    left join limits as l using (study, n_groups)
    left join needs as n using (study, n_groups, better_groups, worse_groups)
    left join stretch_tests as f using (study, stage, dataset, method, baseline, metric)
    left join tracker_tests as r using (study, stage, dataset, method, baseline, tracker)
    left join stretch_counts as z using (study, dataset)
    left join stage_gaps as g using (study, stage, dataset)
    left join metrics as d using (metric)
    left join partly_scored_methods as m using (study, stage, dataset, method)
    left join partly_scored_methods as b
        on (c.study, c.stage, c.dataset, c.baseline) = (b.study, b.stage, b.dataset, b.method)
),

doubted as (
    select
        *,
        case
            when unpaired is not null then 'no_runs'
            when incomplete then 'incomplete'
            when misfit is not null then 'misfit'
            when without_triples is not null then 'too_few_triples'
            when n_all_lost = n_groups then 'all_runs_lost'
            when chance is null then 'untested'
            when method = 'placebo' then 'placebo'
        end as obstacle,
        case tested_on
            when 'stretches'
                then case
                    when n_stretches = 0 then 'too_few_recordings'
                    when n_units < least_units() and lacks_frames then 'too_few_shared'
                    when n_units < least_units() then 'too_few_stretches'
                    when abs(mean) <= coalesce(noise_floor, 0) + 1e-12 then 'under_the_floor'
                    when round(chance, 12) > alpha then 'stretches_disagree'
                    when if(side > 0, worse_groups, better_groups) > 0 then 'recordings_disagree'
                end
            when 'runs'
                then case
                    when least_p > alpha then 'too_few_runs'
                    when majority = 0 then 'no_change'
                    when majority < n_groups then 'recordings_disagree'
                    when chance > alpha then 'runs_disagree'
                end
            else case
                when majority = 0 then 'no_change'
                when round(chance, 12) > alpha then 'scenes_disagree'
            end
        end as unmet,
        -- Lost runs have no score. So they count first, and the mean only where they do not differ.
        side * coalesce(newly_lost - rescued, 0) > 0
        or (side * coalesce(more_lost, 0) >= 0 and side * direction * mean < 0) as outweighed
    from tested
)

select
    study,
    stage,
    dataset,
    tracker,
    method,
    baseline,
    metric,
    direction,
    scope,
    n_items,
    n_frames,
    n_groups,
    n_units,
    baseline_value,
    value,
    effect,
    mean,
    better_units,
    worse_units,
    better_groups,
    worse_groups,
    worst_group,
    jitter,
    noise_floor,
    count_noise,
    groups_needed,
    newly_lost,
    if(tested_on = 'runs', n_runs::integer, null) as n_runs,
    if(tested_on = 'runs', runs_needed(n_groups, alpha), null) as runs_needed,
    if(n_stretches = 0 and tested_on = 'stretches', null, chance) as p_value,
    unmet is null and chance is not null as significant,
    side,
    least(direction * least_gain, direction * most_gain) + 0 as ci_low,
    greatest(direction * least_gain, direction * most_gain) + 0 as ci_high,
    if(least_gain is null or tracker is not null, null, least(
        greatest(coalesce(jitter, 0) - least_gain, -direction * mean, 0),
        greatest(coalesce(jitter, 0) + most_gain, direction * mean, 0)
    )) as mde,
    coalesce(obstacle not in ('no_runs', 'incomplete', 'untested'), true) as complete,
    coalesce(
        obstacle, unmet, if(outweighed, if(side > 0, 'losses_outweigh', 'gains_outweigh'), null)
    ) as doubt,
    coalesce(unpaired, misfit, without_triples) as detail,
    if(side > 0, method_fault, baseline_fault) as winners_fault
from doubted
