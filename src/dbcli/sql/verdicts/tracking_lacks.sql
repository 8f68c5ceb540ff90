-- One row per set of recordings on which the built-in tracker cannot be scored.
--   lack: What the data lacks for that, and what would give an answer.
select
    s.dataset,
    case
        when max(s.n_posed) = 0 then 'the data has no poses; --tracker colmap would answer'
        else format(
            'the built-in tracker needs {}, which the data lacks; --tracker or --trajectories '
            || 'would answer',
            if(count(s.depth_scale) = 0, 'depth', 'intrinsics')
        )
    end as lack
from sequences as s
inner join datasets as d using (dataset)
where d.kind = 'video' and s.problem is null
group by s.dataset
