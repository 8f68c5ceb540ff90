-- One row per recording that a tracker gets in EuRoC's layout: its second camera and its IMU.
--   digest: Identifies `files` and `stamps_ns`.
--   timestamps: The times of all frames of the first camera, in seconds.
--   stamps_ns: The same in whole nanoseconds.
--   files: The IMU's readings and each sensor's calibration, by their paths from `mav0`, as JSON.
--   source_paths: The recording's files that are among those, from the sequence's folder.
--   source_digests: The SHA-256 of each.
--   camera_in_imu: The first camera's pose as the IMU sees it, as a 4×4 matrix. Null if unknown.
--   lacks: The sensors and the parts of the calibration that the recording does not have.
--   second_size: The second camera's width and height. Null without one, as are the lists below.
--   second_timestamps: Those of `timestamps` at which the second camera has a frame.
--   second_paths: Each one's file, from the sequence's folder.
--   second_digests: SHA-256 of each file, or of the image inside a bag.
--   second_locators: Where each image lies inside a bag. Null for an image file.
--   second_readings: How each file is read, as JSON. Null where its bytes alone decide.
create table rigs (
    dataset varchar,
    item_id varchar,
    digest varchar,
    timestamps double[],
    stamps_ns bigint[],
    files varchar,
    source_paths varchar[],
    source_digests varchar[],
    camera_in_imu double[],
    lacks varchar[],
    second_size integer[],
    second_timestamps double[],
    second_paths varchar[],
    second_digests varchar[],
    second_locators varchar[],
    second_readings varchar[]
);
