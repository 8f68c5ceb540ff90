-- One row per stage, contrast and endpoint: its figures, its verdict, and its `reason_code` in
-- words. `verdicts` and `answers` pick their rows from these. Without a verdict there are no
-- figures.
with judged as (
    select
        *,
        if(scope = 'recordings' and tracker is null, 'stretches', scope) as units
    from endpoint_verdicts
)

select
    v.study,
    v.stage,
    v.dataset,
    v.method,
    v.baseline,
    v.metric,
    v.direction,
    v.scope,
    v.n_items,
    v.n_groups,
    if(v.verdict is null, null, v.effect) as effect,
    if(v.verdict is null, null, v.mean) as mean,
    v.better_groups,
    v.worse_groups,
    v.worst_group,
    v.jitter,
    v.groups_needed,
    v.n_runs,
    if(v.verdict is null, null, v.p_value) as p_value,
    v.significant,
    if(v.verdict is null, null, v.ci_low) as ci_low,
    if(v.verdict is null, null, v.ci_high) as ci_high,
    v.mde,
    v.runs_needed,
    v.endpoint,
    v.endpoint_order,
    v.question,
    v.detector,
    v.quantity,
    v.truth_checked,
    v.complete,
    v.verdict,
    concat(
        if(v.withheld and v.side < 0, 'as for its baseline, ', ''),
        case v.reason_code
            when 'better' then format('{} of {} {} got better', v.better_units, v.n_units, v.units)
            when 'worse' then format('{} of {} {} got worse', v.worse_units, v.n_units, v.units)
            when 'too_few_stretches'
                then
                    format('a verdict needs six stretches with a score, not {}; ', v.n_units)
                    || case
                        when z.n_stretches < least_units()
                            then format(
                                if(z.in_time, 'give {} frames', 'give six scenes, or {} pairs')
                                || ' in a row', least_units() * z.stretch_frames
                            )
                        when z.n_scored < z.n_stretches then 'raise the option share'
                        else 'the others move too little, or equal their reference'
                    end
            when 'too_few_runs'
                then format(
                    'too few groups for the sign test, and too few runs: {} of {}',
                    v.n_runs, v.runs_needed
                )
            else reason_words(v.reason_code, v.detail)
        end,
        if(v.unchecked and not v.withheld, ', with no truth to check it', ''),
        if(
            v.verdict is null or not v.complete, null,
            '; most runs are newly lost on ' || nullif(v.newly_lost, 0) || ' of ' || v.n_groups
        ),
        if(
            v.verdict is not null and v.metric = v.tracker || '_flow_agreement',
            '; flow agreement cannot see slow drift or a missed loop', ''
        )
    ) as reason,
    v.reason_code,
    v.tracker,
    if(v.verdict is null, null, v.baseline_value) as baseline_value,
    if(v.verdict is null, null, v.value) as value,
    v.n_frames,
    v.n_units,
    v.better_units,
    v.worse_units,
    v.noise_floor,
    v.count_noise
from judged as v
left join stretch_counts as z using (study, dataset)
