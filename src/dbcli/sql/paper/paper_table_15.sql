-- Table 15: distortion at L = 5, as the mean of the groups' changes from the blurred input, with
-- its t interval. A positive change is more distortion. One row per data set and direction source.
--   envelope_change: The change in edge-envelope violation.
--   gradient_change: The change in gradient-magnitude distortion.
--   laplacian_change: The change in the edge band's Laplacian residual.
--   rho: The Spearman correlation over images of the changes in gradient distortion and in ORB's
--     q_norm. Its interval is a 95% cluster bootstrap's.
with changes as (
    select
        study,
        dataset,
        method,
        max(n_groups) as n_groups,
        map(list(metric), list([group_mean, group_mean_low, group_mean_high])) as by_metric,
        min(note) as note
    from precisions
    where
        stage = 'distortion' and baseline = 'blur'
        and metric in ('envelope_violation', 'gradient_distortion', 'laplacian_residual')
    group by all
),

associations as (
    select * from correlations
    where distortion = 'gradient_distortion' and metric = 'orb_q_norm'
)

select
    c.study,
    row_number() over (partition by c.study order by c.dataset, m.method_order) as row_order,
    c.dataset,
    c.method,
    m.label,
    c.n_groups,
    c.by_metric['envelope_violation'][1] as envelope_change,
    c.by_metric['envelope_violation'][2] as envelope_change_low,
    c.by_metric['envelope_violation'][3] as envelope_change_high,
    c.by_metric['gradient_distortion'][1] as gradient_change,
    c.by_metric['gradient_distortion'][2] as gradient_change_low,
    c.by_metric['gradient_distortion'][3] as gradient_change_high,
    c.by_metric['laplacian_residual'][1] as laplacian_change,
    c.by_metric['laplacian_residual'][2] as laplacian_change_low,
    c.by_metric['laplacian_residual'][3] as laplacian_change_high,
    a.rho,
    a.rho_low,
    a.rho_high,
    nullif(concat_ws('; ', c.note, nullif(a.note, c.note)), '') as note
from changes as c
inner join method_labels as m using (method)
left join associations as a using (study, dataset, method)
where m.length_px = 5 and m.iterations is null and m.family != 'wiener'
