-- One row per study and run that computed any of its results.
--   started_at: When the run began, in UTC, to the second.
--   n_results: The study's results that it computed.
--   devices: Where it computed them.
--   platform: The operating system and processor.
--   versions: The versions of dbcli, Python and the numerical packages.
with shares as (
    select
        p.study,
        r.run_id,
        count(distinct r.key) as n_results,
        string_agg(distinct r.device, ', ' order by r.device) as devices
    from plan as p
    inner join results as r using (key)
    group by all
)

select
    s.study,
    s.run_id,
    date_trunc('second', r.started_at) as started_at,
    s.n_results,
    s.devices,
    r.platform,
    translate(r.versions, '{}":', '') as versions
from shares as s
inner join runs as r using (run_id)
