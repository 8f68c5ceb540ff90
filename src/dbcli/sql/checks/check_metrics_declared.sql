-- One row per metric that has values and no declaration.
select distinct metric
from facts
anti join metrics using (metric)
