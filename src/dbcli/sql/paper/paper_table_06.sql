-- Table 6: the subset's coverage, and the blurred input's baselines. One row per data set.
--   n_full: The number of pairs.
--   n_subset: The number of them in the subset.
--   groups_full: The number of groups.
--   groups_subset: The number of them in the subset.
--   psnr_full: The blurred input's mean PSNR over all pairs, in dB.
--   psnr_subset: The same over the subset.
--   ssim_full: The blurred input's mean SSIM over all pairs.
--   ssim_subset: The same over the subset.
--   orb_q_norm: The blurred input's mean ORB q_norm on the subset.
--   orb_success: The proportion of the subset on which its ORB fit succeeds.
--   sift_q_norm: The blurred input's mean SIFT q_norm on the subset.
--   sift_success: The proportion of the subset on which its SIFT fit succeeds.
with members as (
    select
        study,
        dataset,
        count(*) as n_subset,
        count(distinct group_id) as groups_subset
    from subset_members
    group by all
),

pixels as (
    select
        study,
        dataset,
        max(full_mean) filter (where metric = 'psnr') as psnr_full,
        max(subset_mean) filter (where metric = 'psnr') as psnr_subset,
        max(full_mean) filter (where metric = 'ssim') as ssim_full,
        max(subset_mean) filter (where metric = 'ssim') as ssim_subset
    from subset_audit
    group by all
),

fits as (
    select
        study,
        dataset,
        exact_mean(if(detector = 'orb', q_norm, null)) as orb_q_norm,
        avg(success::integer) filter (where detector = 'orb') as orb_success,
        exact_mean(if(detector = 'sift', q_norm, null)) as sift_q_norm,
        avg(success::integer) filter (where detector = 'sift') as sift_success
    from feature_fits
    semi join subset_members using (study, dataset, item_id)
    where stage = 'features' and setting = 'primary' and method = 'blur'
    group by all
)

select
    m.study,
    row_number() over (partition by m.study order by m.dataset) as row_order,
    m.dataset,
    d.n_items as n_full,
    m.n_subset,
    d.n_groups as groups_full,
    m.groups_subset,
    p.psnr_full,
    p.psnr_subset,
    p.ssim_full,
    p.ssim_subset,
    f.orb_q_norm,
    f.orb_success,
    f.sift_q_norm,
    f.sift_success
from members as m
inner join datasets as d using (dataset)
left join pixels as p using (study, dataset)
left join fits as f using (study, dataset)
where p.study is not null or f.study is not null
