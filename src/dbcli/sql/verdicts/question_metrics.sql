-- One row per study, data set and question: the stage and the metric that answer it. They follow
-- from the settings and the data, and from no method's results.
--   metric: Null where the data or the study does not allow an answer.
--   lack: Why there is no metric.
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
        p.stage in ('pixels', 'two_view', 'tracking')
        and p.method = 'blur' and p.setting = 'primary'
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
            when list_contains(i.quantities, 'alignment_success') then 'psnr_aligned'
            when q.question = 'pixels' then 'psnr_rgb'
            -- Under six groups with pairs would need runs, which a larger data set does not get.
            when 2 * i.n_paired >= i.n_groups and (i.n_paired >= 6 or i.n_groups < 6)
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
)

select
    c.study,
    c.dataset,
    c.question,
    c.stage,
    if(c.quantities is null, null, m.metric) as metric,
    c.n_left_out,
    case
        when c.quantities is not null
            then if(m.metric is null, 'no two frames overlap and move enough', null)
        when c.question = 'trajectory' and c.kind = 'pairs' then 'the data has no poses'
        when c.question = 'trajectory' and c.kind = 'video' then t.lack
        else coalesce(
            (
                select min(l.reason) from left_out as l
                where
                    l.study = c.study and l.stage = c.stage and l.dataset = c.dataset
                    and l.measure != 'relative_pose'
            ),
            format(if(
                c.defined, 'the stage {} has not run; compute the study without --stage',
                'the study has no stage {}'
            ), c.stage)
        )
    end as lack
from chosen as c
left join tracking_lacks as t using (dataset)
left join metrics as m on c.quantity = m.quantity and c.detector is not distinct from m.detector
