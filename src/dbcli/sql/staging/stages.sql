-- One row per stage that a registered study defines, whether or not it has been run.
--   stage_order: The stage's place: the paper's come first.
--   sample: `all` or `subset`.
--   image_view: `crop` or `frame` for grey images, or `rgb`.
--   boundary: The convolution's boundary in the primary setting.
--   bootstrap_seed: The seed of the stage's intervals.
--   replicates: Their number of replicates.
with defined as (
    select
        study,
        config::json -> 'stages' as definitions,
        unnest(json_keys(config, '$.stages')) as stage
    from studies
)

select
    study,
    stage,
    list_position([
        'calibration', 'restoration', 'boundary', 'length', 'wiener', 'rgb', 'oracle', 'features',
        'orb_cap', 'stopping', 'distortion', 'odometry', 'pixels', 'two_view', 'tracking'
    ], stage) as stage_order,
    definitions -> stage ->> 'sample' as sample,
    definitions -> stage ->> 'view' as image_view,
    definitions -> stage ->> 'boundary' as boundary,
    (definitions -> stage -> 'bootstrap' ->> 'seed')::bigint as bootstrap_seed,
    (definitions -> stage -> 'bootstrap' ->> 'replicates')::integer as replicates
from defined
