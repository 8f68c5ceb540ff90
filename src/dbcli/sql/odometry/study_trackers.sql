-- One row per study and tracker that its settings ask for. `pnp` runs once with each detector.
with named as (
    select
        study,
        config,
        unnest(coalesce((config -> '$.odometry.trackers')::varchar[], ['pnp'])) as tracker
    from studies
)

select
    study,
    unnest(if(tracker = 'pnp', (config -> '$.features.detectors')::varchar[], [tracker]))
        as detector
from named
