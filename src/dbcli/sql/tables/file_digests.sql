-- One row per file that has been read, so that an unchanged file is not read again.
--   path: The file's absolute path.
--   stamp: Its size, and its times of modification and status change.
--   floats: Whether it holds floating-point values.
--   revised: Whether OpenCV alone would misread it. How it is read is then part of its keys.
--   listing: What a video or a bag holds, as JSON.
create table file_digests (
    path varchar,
    stamp varchar,
    digest varchar,
    width integer,
    height integer,
    problem varchar,
    lossy boolean,
    floats boolean,
    revised boolean,
    listing varchar
);
