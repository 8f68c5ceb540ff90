-- One row per file that has been read, so that an unchanged file is not read again.
--   path: The file's absolute path.
--   stamp: Its size, and its times of modification and status change.
create table file_digests (
    path varchar,
    stamp varchar,
    digest varchar,
    width integer,
    height integer,
    problem varchar
);
