-- One row per finding of the audit that the user has confirmed as meant. The results are scored
-- all the same, which is no failure.
--   method: The user's method. Null for the data set itself.
--   cause: What the audit saw.
with subjects as (
    select
        study,
        dataset,
        '' as method
    from study_datasets
    union all
    select
        study,
        dataset,
        method
    from study_methods
    inner join study_datasets using (study)
    semi join methods using (method, dataset)
)

select
    s.study,
    s.dataset,
    nullif(s.method, '') as method,
    a.finding,
    a.cause
from subjects as s
inner join audits as a using (dataset, method)
where a.finding is not null
