-- One row per stage that has been asked of a data set, with an estimate of the work left.
--   stage_order: The stage's place in the paper.
--   planned: Results that the plan asks for. Later rounds may add more.
--   done: Those that are stored.
--   finished: Whether every round is computed and the statistics are current.
--   core_seconds: The prior cost of what is missing, scaled by the pace so far: this stage's on
--     this data set, else the stage's, else the warehouse's. Users' models come on top.
select
    p.study,
    p.stage,
    p.dataset,
    s.stage_order,
    p.planned,
    p.done,
    p.finished,
    p.pending_ms / 1000
    * coalesce(p.pace, median(p.pace) over (partition by p.stage), median(p.pace) over (), 1)
        as core_seconds
from progress as p
inner join stages as s using (study, stage)
