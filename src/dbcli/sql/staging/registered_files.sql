-- One row per usable file that a data set's results, or a user's method's, are computed from.
--   method: The user's method. Null for the data set's own files.
--   path: From the data set's root, or absolute for a method and for what lies elsewhere.
--   digest: SHA-256 of the file. Null for code and weights.
--   reading: How an image is read, as JSON. Null where its bytes alone decide.
--   is_container: Whether it is a video or a bag. Null for a file of poses or of a camera.
with of_frames as (
    select
        dataset,
        item_id,
        unnest([rgb_path, depth_path, reference_path]) as path,
        unnest([rgb_digest, depth_digest, reference_digest]) as digest,
        unnest([rgb_reading, '{}', reference_reading]) as reading,
        unnest([rgb_locator, depth_locator, reference_locator]) as locator
    from sequence_frames
    union all
    select
        dataset,
        item_id,
        unnest(second_paths) as path,
        unnest(second_digests) as digest,
        unnest(second_readings) as reading,
        unnest(second_locators) as locator
    from rigs
),

recorded as (
    select
        * exclude (locator),
        false as is_container
    from of_frames
    where path is not null and locator is null
    union all by name
    select
        * exclude (is_container),
        nullif(is_container, false) as is_container
    from recording_files
    union all by name
    select
        dataset,
        item_id,
        unnest(source_paths) as path,
        unnest(source_digests) as digest
    from rigs
)

select
    dataset,
    null as method,
    unnest([blur_path, sharp_path]) as path,
    unnest([blur_digest, sharp_digest]) as digest,
    unnest([blur_reading, sharp_reading]) as reading,
    false as is_container
from pairs
where problem is null
union all
select
    f.dataset,
    null as method,
    if(regexp_matches(f.path, '^(/|[A-Za-z]:/)'), '', s.folder || '/') || f.path as path,
    f.digest,
    f.reading,
    f.is_container
from recorded as f
inner join sequences as s using (dataset, item_id)
union all
select distinct
    m.dataset,
    m.method,
    concat(m.source, '/' || f.path) as path,
    coalesce(f.video_digest, f.digest) as digest,
    f.reading,
    f.locator is not null as is_container
from methods as m
left join method_files as f using (method, dataset)
where m.source is not null and f.problem is null and (m.details ->> 'given_as') is null
