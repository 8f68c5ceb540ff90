-- A weighted mean that does not depend on the order of its rows.
create macro weighted_mean(x, weight) as exact_sum(x * weight) / sum(if(x is null, null, weight));
