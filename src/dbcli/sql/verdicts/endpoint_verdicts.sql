-- One row per row of `endpoint_tests`: its verdict and `reason_code`, once the other metrics and
-- the method's faults have had their say. `endpoint_evidence` puts the code into words.
--   detail: The endpoint, recording or finding that the code is about, else null.
with tests as materialized (
    select
        t.*,
        e.* exclude (metric, direction, question),
        coalesce(e.question, 'trajectory') as question
    from endpoint_tests as t
    left join endpoints as e using (metric)
),

-- A loss against another method is that method's gain, and is withheld on the same grounds.
vetoes as (
    select
        t.study,
        t.stage,
        t.dataset,
        t.method,
        t.baseline,
        t.metric,
        min(o.endpoint) filter (where o.doubt is null and o.side != t.side) as contradicted_at,
        min(o.endpoint) filter (where not o.complete) as incomplete_at,
        case
            when contradicted_at is not null then 'contradicted'
            when count(f.fault) > 0 then min(f.fault)
            when incomplete_at is not null then 'check_incomplete'
            else min(t.winners_fault)
        end as veto,
        count(o.metric) = 0 and t.question != 'pixels' and t.tracker is null as unchecked
    from tests as t
    left join tests as o
        on
            t.study = o.study and t.dataset = o.dataset and t.method = o.method
            and t.baseline = o.baseline and t.question = o.question
            and o.truth_checked and (not t.truth_checked or t.detector = o.detector)
    left join method_faults as f
        on
            t.study = f.study and t.dataset = f.dataset
            and f.method = if(t.side > 0, t.method, t.baseline)
            and (f.question is null or (
                t.tracker is null and t.question = f.question
                and coalesce(t.detector = f.detector, true)
            ))
    where t.doubt is null and (t.side > 0 or t.baseline != 'blur')
    group by
        t.study, t.stage, t.dataset, t.method, t.baseline, t.metric, t.question, t.tracker
)

select
    t.* exclude (doubt, detail, winners_fault), -- noqa: AM04
    coalesce(t.doubt, v.veto, if(t.side > 0, 'better', 'worse')) as reason_code,
    case
        when reason_code in ('no_runs', 'misfit', 'too_few_triples', 'all_runs_lost') then null
        when reason_code = 'better' then 'helps'
        when reason_code = 'worse' then 'hurts'
        else 'inconclusive'
    end as verdict,
    v.veto is not null as withheld,
    coalesce(v.unchecked, false) as unchecked,
    coalesce(t.detail, v.contradicted_at, v.incomplete_at) as detail
from tests as t
left join vetoes as v using (study, stage, dataset, method, baseline, metric)
