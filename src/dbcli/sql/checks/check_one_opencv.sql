-- One row per stage whose contrasts would mix results from different versions of OpenCV.
--   versions: Those versions.
select
    p.study,
    p.stage,
    p.dataset,
    string_agg(distinct r.opencv_version, ', ' order by r.opencv_version) as versions
from plan as p
inner join results as r using (key)
group by all
having count(distinct r.opencv_version) > 1
