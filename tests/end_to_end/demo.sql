-- What must hold of the whole demo, which is too slow for the test suite. It raises an error.
with lesson as (
    select * from answers
    where baseline = 'blur' and verdict is not null and dataset != 'demo_lowlight'
),

claims (claim, holds) as (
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
    ('deconvolution with the known blur helps at every question', (
        select bool_and(verdict = 'helps') from lesson
        where method = 'known_blur'
    )),
    ('oversharpening raises matches while it lowers PSNR', (
        select bool_and(verdict = if(question = 'pixels', 'hurts', 'helps')) from lesson
        where method = 'oversharpened' and question != 'trajectory'
    )),
    ('invented texture hurts at every question', (
        select bool_and(verdict = 'hurts') from lesson
        where method = 'phantom_detail'
    )),
    ('the three methods have pictures against each other', (
        select count(distinct (dataset, question, method, baseline)) = 7 * 3 * 3
        from compared_frames as c
        where c.zoom in (select p.setting from example_pictures as p)
    )),
    ('they stay out of the stages and tables of the paper', (
        select count(distinct stage) = 3 and (select count(*) from paper_table_12) = 0 from plan
        where method in ('known_blur', 'oversharpened', 'phantom_detail')
    )),
    ('every question that the data allows is answered', (
        select count(distinct (dataset, question)) = 7 from answers where verdict is not null
    ))
)

select if(holds, claim, error('Untrue of the demo: ' || claim)) as holds from claims
