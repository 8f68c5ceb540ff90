-- Whether a user's tracker loses a recording that it kept with the baseline: its share of lost runs
-- is higher by over a half. The arguments are the two sides' rows of `tracker_recordings`.
create macro is_newly_lost(own, other) as
own['n_lost'] / own['n_runs'] - other['n_lost'] / other['n_runs'] > 0.5 + 1e-9;
