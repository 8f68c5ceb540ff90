-- What must hold of the whole demo, which is too slow for the test suite. It raises an error.
with claims (claim, holds) as (
    values
    ('a column has one protocol', (
        select count(distinct (dataset, metric)) = count(distinct (dataset, metric, stage))
        from verdicts
    )),
    ('under 77% of the cells are inconclusive', (
        select avg((verdict = 'inconclusive')::int) < 0.77 from verdicts
    )),
    ('the sharp frames help at matches on all three sets', (
        select count(*) = 3 from answers
        where method = 'sharp' and question = 'matches' and verdict = 'helps'
    )),
    ('every question that the data allows is answered', (
        select count(distinct (dataset, question)) = 7 from answers where verdict is not null
    ))
)

select if(holds, claim, error('Untrue of the demo: ' || claim)) as holds from claims
