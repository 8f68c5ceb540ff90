-- The missing results of one round, by task. `scopes` lists [study, stage, dataset] triples.
-- A key that two tasks share goes to the first, so that it is computed and stored once.
create macro pending_units(scopes, of_follow_up) as table
    with asked as (
        select
            triple[1] as study,
            triple[2] as stage,
            triple[3] as dataset
        from (select unnest(scopes::varchar[][]) as triple) as listed
    ),

    owners as (
        select
            key,
            min((dataset, unit)) as owner,
            min(cost_ms) as cost_ms
        from pending
        semi join asked using (study, stage, dataset)
        where follow_up = of_follow_up
        group by key
    )

    select
        owner[1] as dataset,
        owner[2] as unit,
        list(key::varchar) as keys,
        sum(cost_ms) as cost_ms
    from owners
    group by owner
    -- Frame 2 comes before frame 10, which is the order that a video method needs.
    order by
        dataset,
        regexp_replace(
            regexp_replace(unit, '\d+', repeat('0', 20) || '\0', 'g'), '0*(\d{20})', '\1', 'g'
        ),
        unit;
