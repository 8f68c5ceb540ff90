-- One row per study and figure that the paper prints, beside ours. A null data set stands for a
-- figure that draws on all three sets of pairs.
--   comparability: `comparable` for all-pair results on a complete official test set with the
--     paper's settings. `different sample` where those hold, but the paper's subset, calibration
--     images or TUM sequences are unknown. Otherwise `not comparable`.
--   reason: Why it is not `comparable`, else null.
--   within_interval: Whether the published value lies in our interval. Only where comparable.
with copies as (
    select
        s.study,
        s.dataset,
        c.is_official
    from study_datasets as s
    inner join official_copies as c using (dataset)
),

all_three as (
    select
        study,
        count(*) filter (where is_official) = 3 as is_official
    from copies
    semi join official_sets using (dataset)
    group by study
),

states as (
    select
        study,
        stage,
        dataset,
        bool_and(finished) as finished,
        count(*) as n_sets
    from progress
    group by grouping sets ((study, stage, dataset), (study, stage))
),

judged as (
    select
        f.*,
        case
            when f.measured is null then 'not measured'
            when not f.paper_settings then 'changed settings'
            when not coalesce(c.is_official, a.is_official, false)
                then 'not the complete official data'
            when s.n_sets > 3 then 'pooled with further data sets'
            when not coalesce(s.finished, false) then 'results incomplete'
            else m.note
        end as obstacle
    from published_figures as f
    semi join states as ran on f.study = ran.study
    left join copies as c using (study, dataset)
    left join supplied_methods as m using (study, dataset, method)
    left join all_three as a on f.study = a.study and f.dataset is null
    left join states as s
        on f.study = s.study and f.stage = s.stage and f.dataset is not distinct from s.dataset
)

select
    study,
    row_order,
    paper_table,
    dataset,
    row_label,
    column_label,
    published,
    published_low,
    published_high,
    measured,
    measured_low,
    measured_high,
    case
        when obstacle is not null then 'not comparable'
        when stage = 'restoration' then 'comparable'
        else 'different sample'
    end as comparability,
    coalesce(obstacle, if(stage = 'restoration', null, 'the paper''s sample is unknown')) as reason,
    if(comparability = 'comparable', published between measured_low and measured_high, null)
        as within_interval
from judged
