-- The chance of `fewest` or more successes in `n` trials, each with the chance `share`.
create macro binomial_tail(fewest, n, share) as
list_sum(list_transform(range(fewest, n + 1), lambda k: binomial_chance(k, n, share)));
