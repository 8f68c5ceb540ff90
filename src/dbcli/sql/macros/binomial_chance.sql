-- The chance of exactly `k` successes in `n` trials that each succeed with the chance `share`.
create macro binomial_chance(k, n, share) as
case
    when share = 1 then (k = n)::double
    else exp(
        lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * ln(share) + (n - k) * ln(1 - share)
    )
end;
