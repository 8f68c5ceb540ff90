-- One row per study, data set and question: the stage and the metric that answer it. They follow
-- from the settings and the data, and from no method's results.
--   metric: Null where the data or the study does not allow an answer.
--   lack_code: The `reason_code` for there being no metric, else null.
--   lack: The same in words.
--   n_left_out: Frames that equal their reference, or that have no partner with enough true flow.
with questions (question, stage) as (
    values ('pixels', 'pixels'), ('matches', 'two_view'), ('trajectory', 'tracking')
),

inputs as (
    select
        p.study,
        p.stage,
        p.dataset,
        m.detector,
        list(distinct m.quantity) as quantities,
        bool_or(p.measure = 'aligned') as unaligned,
        count(distinct p.group_id) as n_groups,
        count(distinct p.group_id) filter (where m.quantity = 'net_matches') as n_paired,
        count(*) filter (
            where (m.quantity = 'psnr_rgb' and f.value >= 100)
            or (m.quantity = 'usable_pairs' and f.value = 0)
        ) as n_left_out
    from plan as p
    inner join facts as f using (key)
    inner join metrics as m using (metric)
    where
        is_question_stage(p.stage) and p.method = 'blur' and p.setting = 'primary'
        and not starts_with(p.measure, 'user:')
    group by all
),

chosen as (
    select
        s.study,
        d.dataset,
        d.kind,
        q.question,
        q.stage,
        i.quantities,
        coalesce(i.n_left_out, 0) as n_left_out,
        i.detector,
        case
            when q.question = 'trajectory' then 'step_accuracy'
            when i.unaligned then 'psnr_aligned'
            when q.question = 'pixels' then 'psnr_rgb'
            -- A set of six groups or more is judged by its scenes, and so needs six with pairs.
            when
                2 * i.n_paired >= i.n_groups
                and (i.n_paired >= least_units() or i.n_groups < least_units())
                then 'net_matches'
            when list_contains(i.quantities, 'net_anchored') then 'net_anchored'
            when i.n_paired > 0 then 'net_matches'
        end as quantity,
        json_exists(s.config, '$.stages.' || q.stage) or s.study in ('paper', 'screen') as defined
    from studies as s
    inner join study_datasets using (study)
    inner join datasets as d using (dataset)
    cross join questions as q
    left join inputs as i
        on
            s.study = i.study and d.dataset = i.dataset and q.stage = i.stage
            and i.detector is not distinct from case q.question
                when 'matches' then coalesce(s.config ->> '$.two_view.matchers[0]', 'sift')
                when 'trajectory' then s.config ->> '$.features.detectors[0]'
            end
),

unmet as (
    select
        study,
        stage,
        dataset,
        min(reason) as reason
    from left_out
    where
        measure != 'relative_pose' and not starts_with(measure, 'user:')
        and coalesce(method, 'blur') = 'blur'
    group by all
),

explained as (
    select
        c.*,
        if(c.quantities is null, null, m.metric) as metric,
        case
            when c.question = 'trajectory' and c.kind = 'pairs' then 'the data has no poses'
            when c.question = 'trajectory' and c.kind = 'video' then t.lack
            else u.reason
        end as data_lacks,
        case
            when c.quantities is not null then if(m.metric is null, 'no_overlap', null)
            when data_lacks is not null then 'data_lacks'
            when c.defined then 'not_run'
            else 'no_stage'
        end as lack_code
    from chosen as c
    left join unmet as u using (study, stage, dataset)
    left join tracking_lacks as t using (dataset)
    left join metrics as m on c.quantity = m.quantity and c.detector is not distinct from m.detector
)

select
    study,
    dataset,
    question,
    stage,
    metric,
    n_left_out,
    if(lack_code is null, null, reason_words(lack_code, coalesce(data_lacks, stage))) as lack,
    lack_code
from explained
