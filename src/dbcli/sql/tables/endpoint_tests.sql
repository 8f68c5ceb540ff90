-- One row per stage, data set, method and endpoint: the verdict rule's test against `blur`.
-- `verdicts` picks one stage for each cell and describes the evidence.
--   seed_effect: The largest absolute effect among the method's seeds: for `placebo`, the jitter.
--   ci_low: The lower end of the rule's interval.
--   ci_high: Its upper end.
--   p_value: The rule's two-sided p-value.
--   p_adjusted: That times the number of endpoints, at most 1.
--   alpha: The level that `p_adjusted` is held to.
--   mde: The smallest effect that the test would find with the study's power.
--   groups_needed: About how many groups would find the observed effect with that power.
--   least_groups: The fewest groups that the rule gives a verdict on.
create table endpoint_tests (
    study varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    metric varchar,
    n_items integer,
    n_groups integer,
    effect double,
    seed_effect double,
    ci_low double,
    ci_high double,
    p_value double,
    p_adjusted double,
    alpha double,
    mde double,
    groups_needed integer,
    least_groups integer
);
