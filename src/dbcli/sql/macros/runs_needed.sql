-- The fewest runs of each side with which the rank test can reject, on so many recordings.
create macro runs_needed(n_groups, alpha) as
list_filter(
    range(2, 30), lambda n: 2 * exp(n_groups * (2 * lgamma(n + 1) - lgamma(2 * n + 1))) <= alpha
)[1];
