-- One row per restored image in a method's folder.
--   frame_id: The `<group_id>/<frame>` that it restores.
--   path: The file, from the method's folder.
--   input_digest: Identifies the blurred frame as it was when the method was named.
--   reading: How the file is read, as JSON. Null where its bytes alone decide.
create table method_files (
    method varchar,
    dataset varchar,
    frame_id varchar,
    path varchar,
    digest varchar,
    input_digest varchar,
    problem varchar,
    reading varchar,
    lossy boolean
);
