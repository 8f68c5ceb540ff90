-- Format 1 misread some TIFF and Netpbm files. It had no audit, so an audited set is past that.
select
    dataset,
    'readings' as repair
from datasets
anti join audits using (dataset)
where derived_from is null
union all
-- It also stepped across gaps in the ground truth, which it did not count.
select distinct
    dataset,
    'gaps' as repair
from sequences
where n_gaps is null and dropped_without_truth > 0
