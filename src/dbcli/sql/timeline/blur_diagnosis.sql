-- One row per recording whose input has been measured: do its matches fall where its blur rises? It
-- rests on `moving_stretches`. Neighbouring stretches are alike, so it describes and proves
-- nothing.
--   n_stretches: The stretches that move enough.
--   rho: The Spearman correlation of their blur and their net matches.
--   sharp_matches: The mean net matches of the least blurred third of them.
--   blurred_matches: The same for the most blurred third.
--   least_blur: The mean `blur_effect` of the first third.
--   most_blur: That of the second.
--   finding: `falls` or `rises` where rho is beyond both ±0.3 and 1.96 of its standard errors;
--     `too_few` with under six stretches; else `unclear`.
with placed as (
    select
        *,
        count(*) over recording as n_stretches,
        row_number() over (recording order by blur_effect, stretch) as place,
        -- Equal values share their mean rank.
        rank() over (recording order by blur_effect)
        + count(*) over (partition by study, dataset, item_id, blur_effect) / 2 as blur_rank,
        rank() over (recording order by net_matches)
        + count(*) over (partition by study, dataset, item_id, net_matches) / 2 as match_rank
    from moving_stretches
    where blur_effect is not null
    window recording as (partition by study, dataset, item_id)
),

summed as (
    select
        study,
        dataset,
        item_id,
        n_stretches,
        round(nullif(corr(blur_rank, match_rank), 'nan'), 9) as rho,
        exact_mean(if(3 * place <= n_stretches, net_matches, null)) as sharp_matches,
        exact_mean(if(3 * (place - 1) >= 2 * n_stretches, net_matches, null)) as blurred_matches,
        exact_mean(if(3 * place <= n_stretches, blur_effect, null)) as least_blur,
        exact_mean(if(3 * (place - 1) >= 2 * n_stretches, blur_effect, null)) as most_blur
    from placed
    group by all
),

measured as (
    select distinct
        study,
        dataset,
        item_id
    from plan
    semi join results using (key)
    where measure = 'blur_effect'
)

select
    study,
    dataset,
    item_id,
    coalesce(s.n_stretches, 0) as n_stretches,
    s.rho,
    s.sharp_matches,
    s.blurred_matches,
    s.least_blur,
    s.most_blur,
    case
        when coalesce(s.n_stretches, 0) < least_units() then 'too_few'
        when abs(s.rho) > greatest(0.3, 1.96 / sqrt(s.n_stretches - 1))
            then if(s.rho < 0, 'falls', 'rises')
        else 'unclear'
    end as finding
from measured
left join summed as s using (study, dataset, item_id)
