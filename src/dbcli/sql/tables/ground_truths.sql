-- One row per recording on which a user's tracker is judged: its whole ground truth.
--   camera_in_body: The camera's pose on its body, as 16 values of a matrix. Null where unknown.
create table ground_truths (
    dataset varchar,
    item_id varchar,
    digest varchar,
    poses double[],
    camera_in_body double[]
);
