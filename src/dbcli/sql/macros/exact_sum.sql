-- A sum that does not depend on the order of its rows: it adds whole multiples of 2^-60. So the
-- views give the same digits however the work was split. The last term carries a NaN through.
create macro exact_sum(x) as
sum(try_cast(x::double * pow(2, 60) as hugeint))::double / pow(2, 60) + 0 * max(abs(x::double));
