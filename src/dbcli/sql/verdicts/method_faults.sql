-- One row per data set, method and question at which the method cannot help, whatever it gains.
--   question: Null where it holds for every question.
--   fault: The `reason_code`: `broken_frames`, `drift` or `no_motion`.
with by_group as (
    select
        v.study,
        v.dataset,
        v.method,
        v.group_id,
        m.detector,
        exact_mean(if(m.quantity = 'drift_px', f.value, null)) as drift_px,
        exact_mean(if(m.quantity = 'step_accuracy', f.value, null))
        - exact_mean(if(m.quantity = 'still_accuracy', f.value, null)) as above_still
    from plan as v
    inner join facts as f using (key)
    inner join metrics as m using (metric)
    where v.setting = 'primary' and v.measure in ('drift', 'step_accuracy')
    group by all
)

select
    study,
    dataset,
    method,
    detector,
    if(detector is null, 'matches', 'trajectory') as question,
    if(detector is null, 'drift', 'no_motion') as fault
from by_group
group by study, dataset, method, detector
-- Noise on a frozen picture moves the estimate a little, and sometimes the right way.
having
    max(drift_px) > 3
    or if(count(*) >= least_units(), median(above_still), min(above_still)) <= 0.01
union all
select
    study,
    dataset,
    method,
    null as detector,
    null as question,
    'broken_frames' as fault
from broken_counts
where 100 * n_broken > n_checked
