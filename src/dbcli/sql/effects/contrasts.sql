-- One row per direct contrast, beside each method's contrast with `blur`.
-- A study names users' methods in any letter case.
select
    c.study,
    c.stage,
    coalesce(m.method, c.method) as method,
    coalesce(b.method, c.baseline) as baseline
from stage_contrasts as c
left join study_methods as m on c.study = m.study and lower(c.method) = lower(m.method)
left join study_methods as b on c.study = b.study and lower(c.baseline) = lower(b.method)
where c.baseline != 'blur'
union
select
    e.study,
    e.stage,
    c.method,
    c.baseline
from user_contrasts as c
inner join enrolments as e using (study)
where c.baseline != 'blur'
