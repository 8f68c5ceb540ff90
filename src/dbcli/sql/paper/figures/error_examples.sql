-- One row per data set and method of Figure 6: a pair of the subset, shown with its error maps.
-- Where the paper's structure-tensor branch ran, it is the pair on which that loses most, with the
-- paper's methods. Otherwise it is the pair of median blur, with every method but the placebo.
--   seed: The first seed of a seeded method, else null.
--   choice: `failure` or `typical`.
--   psnr: The PSNR of what is shown, in dB.
with scored as (
    select
        p.study,
        p.stage,
        p.dataset,
        p.item_id,
        p.method,
        min(p.seed) as seed,
        first(f.value order by p.seed) as psnr
    from plan as p
    inner join facts as f using (key)
    semi join subset_members using (study, dataset, item_id)
    where
        p.stage = 'restoration' and p.setting = 'primary' and p.method != 'placebo'
        and f.metric in ('psnr', 'psnr_rgb')
    group by all
),

by_pair as (
    select
        study,
        dataset,
        item_id,
        max(psnr) filter (where method = 'blur') as blur_psnr,
        max(psnr) filter (where method = 'tensor_printed_l13') - blur_psnr as tensor_change
    from scored
    group by all
),

chosen as (
    select
        study,
        dataset,
        if(count(tensor_change) > 0, 'failure', 'typical') as choice,
        coalesce(
            first(item_id order by tensor_change, item_id) filter (where tensor_change is not null),
            list(item_id order by blur_psnr, item_id)[(count(*) + 1) // 2]
        ) as item_id
    from by_pair
    where blur_psnr is not null
    group by study, dataset
)

select
    s.study,
    s.stage,
    s.dataset,
    s.item_id,
    s.method,
    s.seed,
    c.choice,
    s.psnr
from scored as s
inner join chosen as c using (study, dataset, item_id)
left join study_methods as u using (study, method)
where
    c.choice = 'typical' or u.method is not null or s.method in (
        'blur', 'fixed_l13', 'tensor_printed_l13', 'tensor_l13', 'radon_l13', 'random_l13',
        'fallback_printed'
    )
