-- One row per study with stages that no run has asked for. Their tables stay empty, which is no
-- failure.
--   stages: Those stages.
select
    study,
    string_agg(stage, ', ' order by stage_order) as stages
from stages
anti join enrolments using (study, stage)
group by study
