-- One row per file of a video or a bag that a recording is read from.
--   path: From the sequence's folder. Absolute where it lies elsewhere.
--   digest: The file's SHA-256.
create table recording_files (
    dataset varchar,
    item_id varchar,
    path varchar,
    digest varchar
);
