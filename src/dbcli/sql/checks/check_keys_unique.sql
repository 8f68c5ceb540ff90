-- One row per key that a table holds more than once.
--   table_name: The table.
--   row_key: The values of its key columns.
--   copies: The number of rows with that key.
select
    'results' as table_name,
    concat_ws(' ', key) as row_key,
    count(*) as copies
from results
group by key
having copies > 1
union all
select
    'facts' as table_name,
    concat_ws(' ', key, metric) as row_key,
    count(*) as copies
from facts
group by key, metric
having copies > 1
union all
select
    'match_facts' as table_name,
    concat_ws(' ', key) as row_key,
    count(*) as copies
from match_facts
group by key
having copies > 1
union all
select
    'odometry_steps' as table_name,
    concat_ws(' ', key, step) as row_key,
    count(*) as copies
from odometry_steps
group by key, step
having copies > 1
union all
select
    'items' as table_name,
    concat_ws(' ', dataset, item_id) as row_key,
    count(*) as copies
from items
group by dataset, item_id
having copies > 1
union all
select
    'subset_members' as table_name,
    concat_ws(' ', study, dataset, item_id) as row_key,
    count(*) as copies
from subset_members
group by study, dataset, item_id
having copies > 1
union all
select
    'intervals' as table_name,
    concat_ws(' ', study, stage, dataset, method, baseline, setting, metric) as row_key,
    count(*) as copies
from intervals
group by study, stage, dataset, method, baseline, setting, metric
having copies > 1
union all
select
    'plan' as table_name,
    concat_ws(' ', study, stage, dataset, item_id, part, method, seed, setting, key) as row_key,
    count(*) as copies
from plan
group by study, stage, dataset, item_id, part, method, seed, setting, key
having copies > 1
