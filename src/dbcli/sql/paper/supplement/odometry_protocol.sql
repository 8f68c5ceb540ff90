-- The frozen odometry protocol (section 3.15). One row per study and RGB-D data set.
--   protocol_sha256: SHA-256 of the settings and sequence digests in `odometry_protocols`.
select
    study,
    dataset,
    sha256(protocol) as protocol_sha256
from odometry_protocols
order by study, dataset
