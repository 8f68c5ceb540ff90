-- One row per seed in `draws`.
--   seed: The bootstrap's seed.
--   replicates: The replicates that are stored.
--   slots: The most groups that `cluster_interval` can resample.
select
    seed,
    max(replicate) + 1 as replicates,
    max(slot) + 1 as slots
from draws
group by seed
