-- One row per study, data set, method and endpoint: its rank by the mean score, which tables print
-- too. Only methods that were scored on the same frames are ranked. An endpoint's ranks come from
-- one stage, since stages differ in crop, boundary and sample. Grey PSNR is ranked in `features`
-- where that has it, on the very images that were matched. Ranks describe; they test nothing.
--   effect: The method's mean score minus the baseline's.
--   rank: 1 for the best. Equal scores share the better rank.
--   n_methods: The methods ranked at this endpoint.
--   relative_rank: The share of the other methods that are better, with ties as halves: 0 for the
--     best and 1 for the worst. Null for a lone method.
--   psnr_rank: The method's rank by grey PSNR, or else by RGB PSNR.
--   swaps: The methods that this endpoint and PSNR put on opposite sides of this one. Null where
--     the method has no PSNR rank.
select
    study,
    stage,
    dataset,
    method,
    metric,
    endpoint,
    endpoint_order,
    effect,
    rank,
    n_methods,
    relative_rank,
    psnr_rank,
    swaps
from ranks_against('blur')
