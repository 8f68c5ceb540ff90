-- One row per stage, data set, method and endpoint: its test, beside the placebo's jitter.
--   jitter: The largest absolute effect among the placebo's seeds; null where the stage has none.
--   ci_low: The lower end of the verdict rule's interval.
--   ci_high: Its upper end.
--   p_value: The rule's two-sided p-value.
--   p_adjusted: That times the number of endpoints, at most 1.
--   significant: Whether `p_adjusted` is within the study's alpha.
--   mde: The smallest effect that the test would find with the study's power.
--   groups_needed: About how many groups would find the observed effect with that power.
--   least_groups: The fewest groups that the rule gives a verdict on.
with gaps as (
    select * from pending
    where setting = 'primary'
)

select
    t.study,
    t.stage,
    t.dataset,
    t.method,
    t.metric,
    e.endpoint,
    e.endpoint_order,
    e.direction,
    t.n_items,
    t.n_groups,
    t.effect,
    t.ci_low,
    t.ci_high,
    t.p_value,
    t.p_adjusted,
    coalesce(t.p_adjusted <= t.alpha, false) as significant,
    max(t.seed_effect) filter (where t.method = 'placebo')
        over (partition by t.study, t.stage, t.dataset, t.metric) as jitter,
    t.mde,
    t.groups_needed,
    t.least_groups,
    not exists (
        select 1 from gaps as g
        where
            g.study = t.study and g.stage = t.stage and g.dataset = t.dataset
            and g.method in (t.method, 'blur', 'placebo')
    ) as complete
from endpoint_tests as t
inner join endpoints as e using (metric)
