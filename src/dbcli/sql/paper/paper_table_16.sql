-- Table 16: the precision of the change in ORB's q_norm at L = 5, from the groups' means. One row
-- per data set and direction source.
--   q_norm_change: The mean of the groups' changes from the blurred input, with its t interval.
--   relative_mde: The minimum detectable effect over the blurred input's mean q_norm.
with baselines as (
    select
        study,
        dataset,
        exact_mean(q_norm) as blur_q_norm
    from feature_fits
    where stage = 'distortion' and setting = 'primary' and detector = 'orb' and method = 'blur'
    group by all
)

select
    p.study,
    row_number() over (partition by p.study order by p.dataset, m.method_order) as row_order,
    p.dataset,
    p.n_groups,
    p.method,
    m.label,
    p.group_mean as q_norm_change,
    p.group_mean_low as q_norm_change_low,
    p.group_mean_high as q_norm_change_high,
    p.half_width,
    p.mde,
    p.mde / nullif(b.blur_q_norm, 0) as relative_mde,
    p.note
from precisions as p
inner join method_labels as m using (method)
left join baselines as b using (study, dataset)
where
    p.stage = 'distortion' and p.baseline = 'blur' and p.metric = 'orb_q_norm'
    and m.length_px = 5 and m.iterations is null and m.family != 'wiener'
