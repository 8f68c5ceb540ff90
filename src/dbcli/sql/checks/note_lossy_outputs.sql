-- One row per user's method and data set with outputs in a lossy format, such as JPEG. Their scores
-- include that loss, which is no failure.
--   lossy_files: How many of its outputs are lossy.
select
    study,
    dataset,
    method,
    count(*) as lossy_files
from method_files
inner join study_methods using (method)
inner join study_datasets using (study, dataset)
where coalesce(lossy, regexp_matches(path, '(?i)\.jpe?g$'))
group by all
