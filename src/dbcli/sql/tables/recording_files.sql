-- One row per video or bag that a recording is read from, and per file of its poses or its camera.
--   path: From the sequence's folder. Absolute where it lies elsewhere.
--   digest: The file's SHA-256.
--   is_container: Whether it is a video or a bag.
create table recording_files (
    dataset varchar,
    item_id varchar,
    path varchar,
    digest varchar,
    is_container boolean
);
