-- The rows of `measurements`, each with its weight in a data set's score.
--   n_frames: The frames, pairs of frames or steps of a recording that the value is the mean of, in
--     the three questions' stages. Else 1.
with unfinished as (
    select * from plan
    anti join results using (key)
    where part is not null and not starts_with(measure, 'tracker_')
),

combined as (
    select * exclude (part, partner) from cell_values
    where part is null
    union all by name
    select
        * exclude (part, partner, value),
        exact_mean(value) as value,
        count(*) as n_frames
    from cell_values
    -- A mean over some of the frames could not be paired with the baseline's.
    anti join unfinished using (study, stage, dataset, item_id, method, setting)
    where part is not null
    group by all
    union all by name
    select * from derived_values
    union all by name
    select * from tracker_values
)

select
    study,
    stage,
    dataset,
    group_id,
    item_id,
    method,
    seed,
    setting,
    metric,
    value,
    if(is_question_stage(stage), coalesce(n_frames, 1), 1) as n_frames
from combined
