-- One row per recording on which a user's tracker is judged: its whole ground truth.
create table ground_truths (
    dataset varchar,
    item_id varchar,
    digest varchar,
    poses double[]
);
