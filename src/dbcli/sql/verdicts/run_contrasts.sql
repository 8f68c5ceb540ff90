-- One row per stage, contrast and endpoint that has repeated runs, ready for their rank test.
--   n_runs: The fewest runs that either side has on a recording.
--   method_runs: For each recording, the method's mean value in each run.
--   baseline_runs: The same for the baseline.
with by_run as (
    select
        * exclude (item_id, part, seed, value),
        exact_mean(value) as mean
    from judged_values
    where run is not null
    group by all
),

by_recording as materialized (
    select
        * exclude (run, mean),
        list(mean order by run) as runs
    from by_run
    group by all
)

select
    m.study,
    m.stage,
    m.dataset,
    m.method,
    c.baseline,
    m.metric,
    min(least(len(m.runs), len(b.runs)))::integer as n_runs,
    list(m.runs order by m.group_id) as method_runs,
    list(b.runs order by m.group_id) as baseline_runs
from by_recording as m
inner join judged_contrasts as c using (study, method)
inner join by_recording as b using (study, stage, dataset, metric, group_id)
where b.method = c.baseline
group by all
