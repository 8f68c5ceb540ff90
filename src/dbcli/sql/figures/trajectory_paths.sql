-- One row per trajectory of a method without seeds, as the report draws it.
--   estimate: The aligned positions in frame order, each as x, y and z in metres.
--   truth: The ground truth's positions.
select
    study,
    dataset,
    item_id,
    method,
    detector,
    list([x_m, y_m, z_m] order by frame) as estimate,
    list([true_x_m, true_y_m, true_z_m] order by frame) as truth
from trajectories
where seed is null
group by all
