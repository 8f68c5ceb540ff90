-- One row per study and data set of recordings.
--   named_as: The name that the user gave it.
--   exposures: Its exposures in ms, in rising order.
select
    study,
    named_as,
    list(exposure_ms order by exposure_ms) as exposures
from exposures
inner join study_datasets using (dataset)
where exposure_ms is not null
group by all
