-- The rows of `endpoint_ranks` against `blur`, or against one of the user's methods. That method is
-- then ranked among the others, with an effect of zero.
create macro ranks_against(chosen) as table
    with effects_against as materialized (
        select
            study,
            stage,
            dataset,
            method,
            metric,
            endpoint,
            endpoint_order,
            effect,
            direction * effect as gain
        from endpoint_evidence
        where complete and baseline = chosen and method != 'sharp'
        qualify stage = min(stage) over (partition by study, dataset, metric)
    ),

    gains as (
        select * from effects_against -- noqa: AM04
        union all by name
        select distinct
            study,
            stage,
            dataset,
            chosen as method,
            metric,
            endpoint,
            endpoint_order,
            0 as effect,
            0 as gain
        from effects_against
        where chosen != 'blur'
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
