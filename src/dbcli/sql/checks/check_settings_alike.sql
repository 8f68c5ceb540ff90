-- One row per image that a method is planned on in fewer settings than on other images.
--   planned: The results that are planned for it.
--   elsewhere: The most that are planned for any image.
select
    study,
    stage,
    dataset,
    item_id,
    method,
    seed,
    count(*) as planned,
    max(count(*)) over (partition by study, stage, dataset, method, follow_up) as elsewhere
from plan
-- Sequences differ in length, and a group's last frame has no partner.
where
    part is null and stage != 'odometry' and measure != 'pictures'
    and measure not in ('net_matches', 'relative_pose')
    and not (stage = 'two_view' and starts_with(measure, 'user:'))
group by study, stage, dataset, item_id, method, seed, follow_up
qualify planned < elsewhere
