-- The rows of `endpoint_ranks` against `blur`, or against one of the user's methods. That method is
-- then ranked among the others, with an effect of zero.
create macro ranks_against(chosen) as table
    with compared as materialized (
        select * from compared_scores(null)
        where competes
    ),

    evidence as materialized (
        select * from endpoint_evidence
        where complete and baseline = chosen and tracker is null and method != 'sharp'
        qualify stage = min(stage) over (partition by study, dataset, metric)
    ),

    listed as (
        select distinct
            study,
            stage,
            dataset,
            unnest([method, baseline]) as method,
            metric,
            endpoint,
            endpoint_order,
            direction
        from evidence
    ),

    gains as (
        select
            l.*,
            m.mean - b.mean as effect,
            l.direction * m.mean as merit
        from listed as l
        inner join compared as m using (study, stage, dataset, method, metric)
        left join compared as b
            on (l.study, l.stage, l.dataset, l.metric, chosen) = (
                b.study, b.stage, b.dataset, b.metric, b.method
            )
        where l.method != 'blur'
    ),

    ranked as (
        select
            *,
            rank() over (partition by study, dataset, metric order by merit desc) as rank,
            count(*) over (partition by study, dataset, metric) as n_methods,
            count(*) over (partition by study, dataset, metric, merit) - 1 as ties,
            max(if(metric = 'psnr', metric, null)) over (partition by study, dataset) as grey_psnr
        from gains
    ),

    beside_psnr as (
        select
            *,
            max(rank) filter (where metric = coalesce(grey_psnr, 'psnr_rgb'))
                over (partition by study, dataset, method) as psnr_rank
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
