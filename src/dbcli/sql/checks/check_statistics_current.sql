-- One row per contrast whose stored statistics do not come from the stored facts. The range of
-- leave-one-group-out means is worked out afresh and compared.
--   fault: What is wrong.
with resampled as (
    select
        study,
        stage,
        dataset
    from enrolments
    inner join stages using (study, stage)
    where analysed_digest is not null and bootstrap_seed is not null
),

fresh as (
    select
        * exclude (group_id, n_items, total, mean),
        (sum(mean) - max(mean)) / (count(*) - 1) as loo_low,
        (sum(mean) - min(mean)) / (count(*) - 1) as loo_high,
        1e-9 * (1 + max(abs(mean))) as tolerance
    from group_effects
    semi join resampled using (study, stage, dataset)
    group by all
    having count(*) > 1
)

select
    study,
    stage,
    dataset,
    method,
    baseline,
    setting,
    metric,
    case
        when i.loo_low is null then 'statistics are missing'
        when f.loo_low is null then 'statistics have no facts'
        when abs(f.loo_low - i.loo_low) + abs(f.loo_high - i.loo_high) > f.tolerance
            then 'statistics come from other facts'
    end as fault
from fresh as f
full join intervals as i using (study, stage, dataset, method, baseline, setting, metric)
where fault is not null
