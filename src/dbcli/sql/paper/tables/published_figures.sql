-- One row per study and figure that the paper prints, with ours for the same cell.
-- `published_comparison` says whether the two can be compared.
--   paper_settings: Whether the stage ran with the paper's settings.
create table published_figures (
    study varchar,
    row_order integer,
    paper_table varchar,
    stage varchar,
    dataset varchar,
    method varchar,
    row_label varchar,
    column_label varchar,
    paper_settings boolean,
    published double,
    published_low double,
    published_high double,
    measured double,
    measured_low double,
    measured_high double
);
