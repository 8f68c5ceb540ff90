-- One row per pair or sequence of a registered data set.
--   digest: Identifies the item's content.
create table items (
    dataset varchar,
    group_id varchar,
    item_id varchar,
    digest varchar
);
