-- The rows of `scores` for these methods, or for all if null, and which can be set side by side.
-- `all_items` says that a method was scored on as many frames as any of them, and that all such
-- methods were scored on the very same ones. `competes` also needs it not to see the reference.
create macro compared_scores(chosen) as table
    with samples as (
        select
            study,
            stage,
            dataset,
            method,
            metric,
            bit_xor(distinct hash(item_id, n_frames)) as sample_hash
        from item_values
        where setting = 'primary'
        group by all
    ),

    sized as (
        select
            s.*,
            i.sample_hash,
            r.reference_assisted,
            s.n_frames = max(s.n_frames) over (partition by s.study, s.stage, s.dataset, s.metric)
                as fullest
        from scores as s
        left join samples as i using (study, stage, dataset, method, metric)
        inner join report_methods as r using (study, method)
        where coalesce(list_contains(chosen, s.method), true)
    )

    select
        study,
        stage,
        dataset,
        method,
        metric,
        n_items,
        n_groups,
        mean,
        fullest and count(distinct sample_hash) over (
            partition by study, stage, dataset, metric, fullest
        ) <= 1 as all_items,
        all_items and not reference_assisted as competes,
        n_frames
    from sized
