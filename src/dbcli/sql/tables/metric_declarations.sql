-- One row per metric, as its measure's code declares it. `metrics` is the view to read.
--   unit: Its unit, else null.
create table metric_declarations (
    metric varchar,
    direction integer,
    description varchar,
    measure varchar,
    detector varchar,
    quantity varchar,
    label varchar,
    unit varchar,
    decimals integer,
    lowest double,
    highest double,
    question varchar,
    verdict_place integer,
    leaderboard_place integer,
    least_values integer,
    truth_checked boolean
);
