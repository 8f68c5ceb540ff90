-- One row per study and RGB-D data set: what was fixed before any outcome was computed.
--   protocol: The settings and each sequence's digest, as JSON.
create table odometry_protocols (
    study varchar,
    dataset varchar,
    protocol varchar
);
