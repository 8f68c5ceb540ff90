-- One row per scored trajectory, with lists in frame order. `trajectories` has a row per frame.
--   x_m: Each frame's x, after rigid alignment to the ground truth.
--   y_m: Each frame's aligned y.
--   z_m: Each frame's aligned z.
--   ate_m: Each frame's distance from the ground truth.
--   rpe_translation_m: Each step's error in translation.
--   rpe_rotation_deg: Each step's error in rotation. Steps without both true poses are left out.
--   frames: The frames in the lists. Null for all; a gap in the ground truth leaves some out.
create table trajectory_facts (
    key uuid,
    detector varchar,
    x_m double[],
    y_m double[],
    z_m double[],
    ate_m double[],
    rpe_translation_m double[],
    rpe_rotation_deg double[],
    frames integer[]
);
