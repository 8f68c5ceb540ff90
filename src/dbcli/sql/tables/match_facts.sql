-- One row per geometric fit of a candidate to its reference.
create table match_facts (
    key uuid,
    detector varchar,
    cap integer,
    model varchar,
    ratio double,
    threshold_px double,
    keypoints integer,
    reference_keypoints integer,
    matches integer,
    inliers integer,
    distinct_inliers integer,
    success boolean
);
