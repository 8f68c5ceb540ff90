-- One row per usable file that a data set's results, or a user's method's, are computed from.
--   method: The user's method. Null for the data set's own files.
--   path: From the data set's root, or absolute for a method.
--   digest: An image's SHA-256. Null for code and weights.
select
    dataset,
    null as method,
    unnest([blur_path, sharp_path]) as path,
    unnest([blur_digest, sharp_digest]) as digest
from pairs
where problem is null
union all
select
    f.dataset,
    null as method,
    s.folder || '/' || unnest([f.rgb_path, f.depth_path]) as path,
    unnest([f.rgb_digest, f.depth_digest]) as digest
from sequence_frames as f
inner join sequences as s using (dataset, item_id)
union all
select
    m.dataset,
    m.method,
    concat(m.source, '/' || f.path) as path,
    f.digest
from methods as m
left join method_files as f using (method, dataset)
where f.problem is null and (m.details ->> 'given_as') is null
