-- One row per recording: its camera, its exposure and what each rule left of its frames.
--   folder: The sequence's folder, from the data set's root.
--   fx: The focal length across, in pixels. Null without intrinsics.
--   fy: The focal length down, in pixels.
--   cx: The principal point's column.
--   cy: The principal point's row.
--   depth_scale: Depth units per metre. Null without depth.
--   exposure_samples: The sub-poses of one exposure. The dense rendering has at least as many.
--   max_pairing_gap_s: The most time between an RGB frame and its depth frame.
--   max_truth_gap_s: The longest gap in the ground truth that is interpolated.
--   distortion_model: `radtan` or `equidistant`. Null for a lens that does not distort.
--   distortion: Its coefficients, in OpenCV's order.
--   has_reference: True where a sharp reference was recorded, else null.
--   truth_source: Where the ground truth lies and how it becomes the camera's, as JSON.
--   n_posed: The kept frames that have a true pose. Null, for all, where they were not counted.
--   n_gaps: The gaps in the ground truth that hold frames. Null where they were not counted.
--   rendering: `dense`. Null for the paper's rendering, and where nothing is rendered.
--   camera_in_body: The camera's pose on its body, as 16 values of a matrix. Null where it is
--     unknown, and where `truth_source` has it.
create table sequences (
    dataset varchar,
    item_id varchar,
    folder varchar,
    width integer,
    height integer,
    fx double,
    fy double,
    cx double,
    cy double,
    depth_scale double,
    exposure_ms double,
    exposure_samples integer,
    max_pairing_gap_s double,
    max_truth_gap_s double,
    listed_frames integer,
    dropped_without_depth integer,
    dropped_without_truth integer,
    n_frames integer,
    problem varchar,
    distortion_model varchar,
    distortion double[],
    has_reference boolean,
    truth_source varchar,
    n_posed integer,
    n_gaps integer,
    rendering varchar,
    camera_in_body double[]
);
