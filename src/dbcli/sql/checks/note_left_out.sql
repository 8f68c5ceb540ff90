-- One row per stage and reason why results that it asks for are left out, which is no failure.
--   reason: What those results lack.
--   measures: Their measures.
--   methods: Their methods. Null where the data allows the measure for none.
select
    study,
    stage,
    dataset,
    reason,
    string_agg(distinct measure, ', ' order by measure) as measures,
    string_agg(distinct method, ', ' order by method) as methods
from left_out
group by all
