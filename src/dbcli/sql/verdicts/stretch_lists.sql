-- One row per stage, contrast and endpoint on under six groups, ready for the sign-flip test.
--   totals: Each stretch's change, times its frames, in the order of time. Their sum has the sign
--     of the mean change over all frames.
select
    study,
    stage,
    dataset,
    method,
    baseline,
    metric,
    list(change * n_frames order by group_id, stretch) as totals
from unit_changes
where scope = 'recordings'
group by all
