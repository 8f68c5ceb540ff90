-- Table 10, for every data set: the fit's state from the blurred input to the output at L = 5, and
-- q_norm where the input's fit succeeded. One row per data set, direction source and detector.
--   counted: `image`, or `seed-image` for random directions, whose counts are descriptive.
--   images_lost: Images that go from success to failure under any seed. Null without seeds.
--   images_rescued: Images that go from failure to success under any seed. Null without seeds.
--   n_items: The images on which the blurred input's fit succeeded. Null where there are none.
--   q_norm_change: The mean change in q_norm on them, with its 95% cluster-bootstrap interval.
with given_success as (
    select
        c.*,
        m.detector
    from feature_components as c
    inner join metrics as m using (metric)
    where c.baseline = 'blur' and m.quantity = 'q_norm_given_success'
)

select
    t.study,
    row_number() over (partition by t.study order by t.dataset, m.method_order, t.detector)
        as row_order,
    t.dataset,
    t.method,
    m.family_label as label,
    t.detector,
    t.counted,
    t.success_success,
    t.success_failure,
    t.failure_success,
    t.failure_failure,
    if(t.counted = 'image', null, t.images_lost) as images_lost,
    if(t.counted = 'image', null, t.images_rescued) as images_rescued,
    g.n_items,
    g.mean as q_norm_change,
    g.ci_low as q_norm_change_low,
    g.ci_high as q_norm_change_high
from geometry_transitions as t
inner join method_labels as m using (method)
left join given_success as g using (study, dataset, method, detector)
where m.length_px = 5 and m.iterations is null and m.family != 'wiener'
