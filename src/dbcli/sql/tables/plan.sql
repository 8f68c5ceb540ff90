-- One row per result that a study asks for. Rows that ask for the same work share a key.
create table plan (
    study varchar,
    stage varchar,
    dataset varchar,
    group_id varchar,
    item_id varchar,
    part integer,
    method varchar,
    seed bigint,
    setting varchar,
    measure varchar,
    unit varchar,
    follow_up boolean,
    key uuid,
    cost_ms float,
    partner integer
);
