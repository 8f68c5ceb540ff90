-- One row per planned stage and data set, from which a damaged `enrolments` is rebuilt.
--   opencv_version: The version of OpenCV that its results came from. Null without results.
select
    study,
    stage,
    dataset,
    max(opencv_version) as opencv_version
from plan
left join results using (key)
group by all
