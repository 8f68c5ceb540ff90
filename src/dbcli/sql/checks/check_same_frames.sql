-- One row per odometry stream that does not step once to each kept frame of its sequence, or whose
-- scored trajectory has another length. No step leads to a frame after a gap that was cut out.
--   n_steps: The steps that are stored.
--   n_poses: The frames of the scored trajectory.
with streams as (
    select distinct
        p.study,
        p.dataset,
        p.item_id,
        p.method,
        p.seed,
        t.detector
    from plan as p
    inner join study_trackers as t using (study)
    where p.stage = 'odometry'
),

found as (
    select
        *,
        null::integer as frame,
        null::bigint as n_poses
    from streams
    union all by name
    select * from stream_steps
    union all by name
    select
        p.study,
        p.dataset,
        p.item_id,
        p.method,
        p.seed,
        t.detector,
        len(t.ate_m) as n_poses
    from plan as p
    inner join trajectory_facts as t using (key)
    where p.setting = 'primary'
),

-- A frame is not scored without a true pose, nor where it is alone between two cuts.
gaps as (
    select
        dataset,
        item_id,
        count(*) filter (where after_gap) as n_cuts,
        count(*) filter (where true_pose is null or alone) as n_unscored
    from (
        select
            *,
            coalesce(after_gap, frame = 0)
            and lead(after_gap, 1, true) over (partition by dataset, item_id order by frame)
                as alone
        from sequence_frames
    ) as marked
    group by all
)

select
    f.study,
    f.dataset,
    f.item_id,
    f.method,
    f.seed,
    f.detector,
    s.n_frames,
    count(f.frame) as n_steps,
    sum(f.n_poses)::bigint as n_poses
from found as f
inner join sequences as s using (dataset, item_id)
left join gaps as g using (dataset, item_id)
group by all
having
    count(f.frame) != s.n_frames - 1 - coalesce(any_value(g.n_cuts), 0)
    or count(distinct f.frame) filter (where f.frame between 1 and s.n_frames - 1) != count(f.frame)
    or sum(f.n_poses) != s.n_frames - coalesce(any_value(g.n_unscored), 0)
