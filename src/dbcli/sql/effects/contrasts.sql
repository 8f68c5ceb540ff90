-- One row per direct contrast, beside each method's contrast with `blur`.
select
    study,
    stage,
    method,
    baseline
from stage_contrasts
where baseline != 'blur'
union
select
    e.study,
    e.stage,
    c.method,
    c.baseline
from user_contrasts as c
inner join enrolments as e using (study)
where c.baseline != 'blur'
