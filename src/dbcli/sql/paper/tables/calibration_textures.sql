-- One row per texture of the synthetic calibration.
--   texture: The data set that the texture represents, or `procedural`.
--   source: The reference image, photograph or generator that it comes from.
--   stand_in: Whether a bundled photograph stands in for an absent data set.
create table calibration_textures (
    study varchar,
    texture varchar,
    source varchar,
    stand_in boolean
);
