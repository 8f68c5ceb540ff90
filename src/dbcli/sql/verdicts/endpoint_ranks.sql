-- One row per study, data set, method and endpoint: its rank by effect. An endpoint's ranks come
-- from one stage, since stages differ in crop, boundary and sample. PSNR is ranked in `features`
-- where that has it, on the very images that were matched. Ranks describe; they test nothing.
--   rank: 1 for the best. Equal effects share the better rank.
--   n_methods: The methods ranked at this endpoint.
--   relative_rank: The share of the other methods that are better, with ties as halves: 0 for the
--     best and 1 for the worst. Null for a lone method.
--   psnr_rank: The method's rank by PSNR.
--   swaps: The methods that this endpoint and PSNR put on opposite sides of this one. Null where
--     the method has no PSNR rank.
with gains as materialized (
    select
        *,
        direction * effect as gain
    from endpoint_evidence
    where complete and baseline = 'blur' and method != 'sharp'
    qualify stage = min(stage) over (partition by study, dataset, metric)
),

ranked as (
    select
        *,
        rank() over (partition by study, dataset, metric order by gain desc) as rank,
        count(*) over (partition by study, dataset, metric) as n_methods,
        count(*) over (partition by study, dataset, metric, gain) - 1 as ties
    from gains
),

beside_psnr as (
    select
        *,
        max(rank) filter (where metric = 'psnr') over (partition by study, dataset, method)
            as psnr_rank
    from ranked
)

select
    a.study,
    a.stage,
    a.dataset,
    a.method,
    a.metric,
    a.endpoint,
    a.endpoint_order,
    a.effect,
    a.rank,
    a.n_methods,
    (a.rank - 1 + a.ties / 2) / nullif(a.n_methods - 1, 0) as relative_rank,
    a.psnr_rank,
    sum(((a.rank - b.rank) * (a.psnr_rank - b.psnr_rank) < 0)::integer)::bigint as swaps
from beside_psnr as a
inner join beside_psnr as b using (study, dataset, metric)
group by all
