-- One row per method and baseline that are judged: each method against `blur`, and each of the
-- user's against each other one.
select
    study,
    method,
    'blur' as baseline
from plan
where method != 'blur'
union
select
    m.study,
    m.method,
    if(m.method = b.method, 'blur', b.method) as baseline
from study_methods as m
inner join study_methods as b using (study)
