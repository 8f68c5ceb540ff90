-- One row per metric, from the declarations that the latest run stored.
--   unit: Its unit, else null.
select * from metric_declarations -- noqa: AM04
union all by name
select * from format_1_metrics
where not exists (select 1 from metric_declarations)
