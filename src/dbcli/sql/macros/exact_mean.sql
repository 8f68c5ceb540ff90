-- A mean that does not depend on the order of its rows.
create macro exact_mean(x) as exact_sum(x) / nullif(count(x), 0);
