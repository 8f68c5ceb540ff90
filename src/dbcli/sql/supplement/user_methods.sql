-- One row per data set and user's method: what it is, where it ran, how long it took and how far
-- its output left [0, 1]. A method with no outputs for a set is listed there as absent.
--   kind: `folder`, `function`, `onnx`, `checkpoint` or `absent`.
--   architecture: A checkpoint's architecture.
--   official_weights: Which of the paper's two checkpoints has this SHA-256, else null.
--   digest: SHA-256 of its weights, code or outputs.
--   n_frames: The frames whose restoration is recorded. Null for a folder.
--   restore_ms: The median time for one frame, from `method_times`.
--   max_overshoot: The furthest that any of them left [0, 1] before it was clipped.
--   note: Says when a control had other than the official weights, or a method is absent.
with frames as (
    select
        p.study,
        p.dataset,
        p.method,
        p.item_id,
        p.part,
        min(r.device) as device,
        max(f.value) filter (where f.metric = 'overshoot') as overshoot
    from plan as p
    semi join study_methods using (study, method)
    inner join facts as f using (key)
    inner join results as r using (key)
    where p.measure = 'estimates'
    group by all
),

summaries as (
    select
        study,
        dataset,
        method,
        string_agg(distinct device, ', ' order by device) as device,
        count(*) as n_frames,
        max(overshoot) as max_overshoot
    from frames
    group by all
)

select
    m.study,
    m.dataset,
    m.method,
    m.kind,
    m.architecture,
    m.official_weights,
    m.digest,
    s.device,
    s.n_frames,
    t.restore_ms,
    s.max_overshoot,
    m.note
from supplied_methods as m
left join summaries as s using (study, dataset, method)
left join method_times as t using (study, dataset, method)
order by m.study, m.dataset, m.method
