-- One row per restored image in a method's folder.
--   frame_id: The `<group_id>/<frame>` that it restores.
--   path: The file, from the method's folder.
create table method_files (
    method varchar,
    dataset varchar,
    frame_id varchar,
    path varchar,
    digest varchar,
    problem varchar
);
