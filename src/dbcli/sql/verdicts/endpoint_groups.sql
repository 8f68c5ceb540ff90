-- One row per stage, contrast, endpoint and group: the group's mean change from the baseline.
--   mean: The mean change. With repeated runs, the mean over those, except at `pixels`.
--   seed_changes: The absolute mean change under each seed. The placebo's are the yardstick.
with judged as materialized (
    select * from judged_values
),

asking as (
    select
        j.*,
        c.baseline
    from judged as j
    inner join judged_contrasts as c using (study, method)
),

by_seed as (
    select
        m.* exclude (item_id, part, value),
        count(distinct m.item_id) as n_items,
        exact_mean(m.value - b.value) as change
    from asking as m
    inner join judged as b
        on
            m.study = b.study and m.stage = b.stage and m.dataset = b.dataset
            and m.item_id = b.item_id and m.metric = b.metric and m.baseline = b.method
            and m.part is not distinct from b.part and m.run is not distinct from b.run
    group by all
)

select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    group_id,
    max(n_items) as n_items,
    coalesce(exact_mean(if(is_reported(question, run), change, null)), exact_mean(change)) as mean,
    list(abs(change) order by seed) filter (where seed is not null) as seed_changes
from by_seed
inner join endpoints using (metric)
group by all
