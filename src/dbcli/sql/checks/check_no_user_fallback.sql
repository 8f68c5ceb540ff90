-- One row per sequence in which a user's or learned method fell back to the blurred frame: the
-- integrity gate of section 3.15. `dbcli compute` tries those frames again.
select
    study,
    dataset,
    item_id,
    method,
    fallbacks
from odometry_fallbacks
where user_method and fallbacks > 0
