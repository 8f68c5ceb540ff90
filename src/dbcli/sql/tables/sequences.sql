-- One row per RGB-D sequence: its camera, its exposure and what each rule left of its frames.
--   folder: The sequence's folder, from the data set's root.
--   fx: The focal length across, in pixels.
--   fy: The focal length down, in pixels.
--   cx: The principal point's column.
--   cy: The principal point's row.
--   depth_scale: Depth units per metre.
--   exposure_samples: The sub-poses of one exposure.
--   max_pairing_gap_s: The most time between an RGB frame and its depth frame.
--   max_truth_gap_s: The longest gap in the ground truth that is interpolated.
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
    problem varchar
);
