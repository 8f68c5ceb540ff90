-- Format 1 knew only TUM's layout, so it did not store where the ground truth lies.
with posed as (
    select distinct
        dataset,
        item_id,
        '{"files": ["groundtruth.txt"], "form": "tum", "topic": null, "mount": null}' as tum
    from sequence_frames
    where true_pose is not null
)

select s.* replace (coalesce(s.truth_source, p.tum) as truth_source) -- noqa: AM04
from sequences as s
left join posed as p using (dataset, item_id)
