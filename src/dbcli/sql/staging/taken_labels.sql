-- One row per study in which a user's method is called `sharpen`. The control of that name does not
-- run there.
select
    study,
    'sharpen' as method
from study_methods
where lower(method) = 'sharpen'
union
select
    study,
    'sharpen' as method
from tracker_files
where lower(method) = 'sharpen'
