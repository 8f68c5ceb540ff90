-- One row per frame of a scored trajectory: the estimate, aligned rigidly, and the ground truth.
--   x_m: The estimate's x in the ground truth's coordinates.
--   y_m: The estimate's y.
--   z_m: The estimate's z.
--   true_x_m: The ground truth's x.
--   true_y_m: The ground truth's y.
--   true_z_m: The ground truth's z.
--   ate_m: The distance between the two.
with estimates as (
    select
        p.*,
        t.detector,
        unnest(coalesce(t.frames, range(len(t.x_m))))::integer as frame,
        unnest(t.x_m) as x_m,
        unnest(t.y_m) as y_m,
        unnest(t.z_m) as z_m,
        unnest(t.ate_m) as ate_m
    from plan as p
    inner join trajectory_facts as t using (key)
    where p.setting = 'primary'
)

select
    e.study,
    e.dataset,
    e.item_id,
    e.method,
    e.seed,
    e.detector,
    e.frame,
    f.timestamp,
    e.x_m,
    e.y_m,
    e.z_m,
    f.true_pose[1] as true_x_m,
    f.true_pose[2] as true_y_m,
    f.true_pose[3] as true_z_m,
    e.ate_m
from estimates as e
inner join sequence_frames as f using (dataset, item_id, frame)
