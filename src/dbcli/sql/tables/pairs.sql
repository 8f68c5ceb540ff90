-- One row per blurred image and its sharp reference.
--   blur_path: The blurred file, from the data set's root.
--   sharp_path: The reference file, from the data set's root.
--   blur_digest: SHA-256 of the blurred file.
--   sharp_digest: SHA-256 of the reference file.
--   blur_reading: How the blurred file is read, as JSON. Null where its bytes alone decide.
--   sharp_reading: The same for the reference file.
create table pairs (
    dataset varchar,
    group_id varchar,
    item_id varchar,
    blur_path varchar,
    sharp_path varchar,
    blur_digest varchar,
    sharp_digest varchar,
    width integer,
    height integer,
    problem varchar,
    blur_reading varchar,
    sharp_reading varchar
);
