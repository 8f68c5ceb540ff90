-- One row per data set, adaptive branch, label and confidence threshold, from 0 to 1 in steps of
-- 0.01 (section 3.6). The curves are diagnostic: no threshold is chosen from them.
--   threshold: An output is accepted where its confidence is at least this.
--   operating: Whether it is the study's own threshold.
--   acceptance_rate: The proportion of outputs that are accepted.
--   gated_change: The mean change over all images, where a rejected one is left unchanged.
with thresholds as (
    select
        study,
        (config ->> '$.deconvolution.confidence_threshold')::double as chosen,
        unnest(list_distinct(list_append(list_transform(range(101), lambda i: i / 100), chosen)))
            as threshold
    from studies
),

decisions as (
    select
        s.*,
        t.threshold,
        t.threshold = t.chosen as operating,
        s.confidence >= t.threshold as accepted
    from confidence_scores as s
    inner join thresholds as t using (study)
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    threshold,
    operating,
    count(*) as n_items,
    count(*) filter (where accepted) as n_accepted,
    avg(accepted::integer) as acceptance_rate,
    exact_mean(if(accepted, change, 0)) as gated_change,
    exact_mean(if(accepted, change, null)) as accepted_change,
    count(*) filter (where accepted and not gain) as false_accepts,
    count(*) filter (where gain and not accepted) as false_rejects
from decisions
group by all
