-- One row per metric, from the declarations that the latest run stored.
--   unit: Its unit, else null.
select * from metric_declarations -- noqa: AM04
