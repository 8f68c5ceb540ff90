-- One row per kept frame of a recording. The list is fixed before any method runs.
--   frame_name: The RGB file's name, without its extension. In a video or a bag, its number.
--   frame_id: `<sequence>/<frame_name>`, and for a rendered frame the start of `blur_digest`.
--   rgb_path: The RGB file, from the sequence's folder.
--   depth_path: The depth file, from the sequence's folder.
--   rgb_digest: SHA-256 of the RGB file, or of the image inside a video or a bag.
--   depth_digest: The same for the depth.
--   blur_digest: SHA-256 of all that the blurred frame is made from.
--   true_pose: The ground truth at the timestamp, as tx, ty, tz, qx, qy, qz, qw. Null without.
--   sub_poses: The same seven numbers for each sample of the exposure. Empty without one.
--   rgb_reading: How the RGB file is read, as JSON. Null where its bytes alone decide.
--   rgb_locator: Where the image lies inside a video or a bag. Null for an image file.
--   depth_locator: The same for the depth.
--   reference_path: The file of the recorded sharp reference. Absolute where it lies elsewhere.
--   reference_digest: As `rgb_digest`.
--   reference_reading: As `rgb_reading`.
--   reference_locator: As `rgb_locator`.
--   after_gap: True where a gap in the ground truth was cut out before this frame, else null.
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
    rgb_reading varchar,
    rgb_locator varchar,
    depth_locator varchar,
    reference_path varchar,
    reference_digest varchar,
    reference_reading varchar,
    reference_locator varchar,
    after_gap boolean
);
