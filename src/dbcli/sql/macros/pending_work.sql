-- The missing results of some scopes, each once, under the first stage that asks for it. `scopes`
-- lists [study, stage, dataset] triples. Tasks of one `kind` serve the same stages.
create macro pending_work(scopes) as table
    with owned as (
        select p.*
        from pending as p
        inner join stages as s using (study, stage)
        where list_contains(scopes::varchar[][], [p.study, p.stage, p.dataset])
        qualify row_number() over (
            partition by p.key order by p.follow_up, p.dataset, p.unit, s.stage_order, p.study
        ) = 1
    ),

    kinds as (
        select
            dataset,
            unit,
            follow_up,
            list_sort(list(distinct stage)) as kind
        from owned
        group by all
    )

    select
        study,
        stage,
        dataset,
        unit,
        follow_up,
        kind,
        key,
        cost_ms
    from owned
    inner join kinds using (dataset, unit, follow_up);
