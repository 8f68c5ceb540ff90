-- One row per uniform number of the cluster bootstrap. Of n groups in sorted order, a replicate
-- takes group floor(u * n) for each slot below n.
--   seed: The bootstrap's seed.
--   replicate: The replicate, from 0.
--   slot: The draw within the replicate, from 0.
--   u: Uniform in [0, 1). Cast it to double before multiplying.
create table draws (
    seed bigint,
    replicate integer,
    slot integer,
    u float
);
