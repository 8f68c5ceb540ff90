-- One row per kept frame of an RGB-D sequence. The list is fixed before any method runs.
--   frame_name: The RGB file's name, without its extension.
--   frame_id: `<sequence>/<frame_name>`, and for a rendered frame the start of `blur_digest`.
--   rgb_path: The RGB file, from the sequence's folder.
--   depth_path: The depth file, from the sequence's folder.
--   rgb_digest: SHA-256 of the RGB file.
--   depth_digest: SHA-256 of the depth file.
--   blur_digest: SHA-256 of all that the blurred frame is made from.
--   true_pose: The ground truth at the timestamp, as tx, ty, tz, qx, qy, qz, qw.
--   sub_poses: The same seven numbers for each sample of the exposure. Empty without one.
--   rgb_reading: How the RGB file is read, as JSON. Null where its bytes alone decide.
create table sequence_frames (
    dataset varchar,
    item_id varchar,
    frame integer,
    timestamp double,
    frame_name varchar,
    frame_id varchar,
    rgb_path varchar,
    depth_path varchar,
    rgb_digest varchar,
    depth_digest varchar,
    blur_digest varchar,
    true_pose double[],
    sub_poses double[],
    rgb_reading varchar
);
