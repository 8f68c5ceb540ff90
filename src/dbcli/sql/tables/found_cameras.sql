-- One row per recording without intrinsics and tracker `colmap`: the camera that COLMAP finds on
-- the input, which all runs are then given.
--   digest: Identifies the frames and the version of COLMAP.
--   focal_px: The focal length.
--   cx: The principal point's column, which is taken to be the middle one.
--   cy: The principal point's row, likewise.
--   radial: The first coefficient of radial distortion, OpenCV's k1.
--   is_guess: Whether COLMAP found no model, so that the focal length is 1.2 times the longer side.
create table found_cameras (
    study varchar,
    tracker varchar,
    dataset varchar,
    item_id varchar,
    digest varchar,
    focal_px double,
    cx double,
    cy double,
    radial double,
    is_guess boolean
);
