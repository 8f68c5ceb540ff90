-- One row per study and frame or pair: the stretch that it lies in.
--   part: The frame's place in its recording. Null for a pair.
--   partner: The later frame of the recording that it is matched with. Null for a frame that is
--     itself such a partner, one that is left over, and a pair.
--   scored: False for a stretch that the data option `share` leaves out.
--   gap: The recording's gap, in frames: half of a stretch.
create table stretches (
    study varchar,
    dataset varchar,
    group_id varchar,
    item_id varchar,
    part integer,
    stretch integer,
    partner integer,
    scored boolean,
    gap integer
);
