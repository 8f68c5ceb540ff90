-- One row per stage with rounds or statistics still to come. `dbcli compute` finishes it.
--   planned: Results that the plan asks for so far.
--   done: Those that are stored.
select
    study,
    stage,
    dataset,
    planned,
    done
from progress
where not finished
