-- One row per restored image in a method's folder or video.
--   frame_id: The `<group_id>/<frame>` that it restores.
--   path: The file, from the method's folder. Null for a video.
--   input_digest: Identifies the blurred frame as it was when the method was named.
--   reading: How the file is read, as JSON. Null where its bytes alone decide.
--   locator: Where it lies in the video, else null. `digest` is then that of its pixels.
--   video_digest: SHA-256 of that video's file, else null.
create table method_files (
    method varchar,
    dataset varchar,
    frame_id varchar,
    path varchar,
    digest varchar,
    input_digest varchar,
    problem varchar,
    reading varchar,
    lossy boolean,
    locator varchar,
    video_digest varchar
);
