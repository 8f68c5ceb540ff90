-- One row per usable file that a data set's results, or a user's method's, are computed from.
--   method: The user's method. Null for the data set's own files.
--   path: From the data set's root, or absolute for a method.
--   digest: An image's SHA-256. Null for code and weights.
--   reading: How an image is read, as JSON. Null where its bytes alone decide.
select
    dataset,
    null as method,
    unnest([blur_path, sharp_path]) as path,
    unnest([blur_digest, sharp_digest]) as digest,
    unnest([blur_reading, sharp_reading]) as reading
from pairs
where problem is null
union all
select
    f.dataset,
    null as method,
    s.folder || '/' || unnest([f.rgb_path, f.depth_path]) as path,
    unnest([f.rgb_digest, f.depth_digest]) as digest,
    unnest([f.rgb_reading, '{}']) as reading
from sequence_frames as f
inner join sequences as s using (dataset, item_id)
union all
select
    m.dataset,
    m.method,
    concat(m.source, '/' || f.path) as path,
    f.digest,
    f.reading
from methods as m
left join method_files as f using (method, dataset)
where f.problem is null and (m.details ->> 'given_as') is null
