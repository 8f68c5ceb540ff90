-- One row per stopping branch: the settings that were chosen on the calibration groups.
--   tv_weight: λ, the weight of the total-variation term.
--   multiplier: τ, the deviance at which the iteration stops.
--   q_norm_change: The change in ORB q_norm that won, balanced over groups and data sets.
--   psnr_change: The change in PSNR that went with it, in dB.
--   n_items: The number of calibration images.
create table locks (
    study varchar,
    method varchar,
    tv_weight double,
    multiplier double,
    q_norm_change double,
    psnr_change double,
    n_items integer
);
