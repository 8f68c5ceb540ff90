-- One row per pair in a study's fixed subset.
create table subset_members (
    study varchar,
    dataset varchar,
    group_id varchar,
    item_id varchar,
    split varchar
);
