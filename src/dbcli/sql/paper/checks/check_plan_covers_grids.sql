-- One row per calibration or oracle whose plan lacks a point of the study's grid.
--   asked: The conditions, or the images times the candidates, that the settings ask for.
--   planned: Those in the plan.
with grids as (
    select
        e.study,
        e.stage,
        e.dataset,
        'oracle_candidate' as method,
        count(*) * any_value(
            json_array_length(s.config, '$.oracle.lengths_px')
            * ceil(180 / (s.config ->> '$.oracle.angle_step_deg')::integer)
        ) as asked
    from enrolments as e
    inner join studies as s using (study)
    inner join items using (dataset)
    left join subset_members as m using (study, dataset, item_id)
    where
        e.stage = 'oracle'
        and (m.split is not null or (s.config ->> '$.stages.oracle.sample') = 'all')
    group by all
    union all
    select
        e.study,
        e.stage,
        e.dataset,
        unnest((s.config::json -> '$.stages.calibration.methods')::varchar[]) as method,
        4 * list_product(json_array_length(s.config, [
            '$.calibration.lengths_px', '$.calibration.angles_deg', '$.calibration.noise_sigmas'
        ])) as asked
    from enrolments as e
    inner join studies as s using (study)
    where e.stage = 'calibration'
)

select
    g.study,
    g.stage,
    g.dataset,
    g.method,
    g.asked::bigint as asked,
    count(distinct p.item_id || if(g.stage = 'oracle', p.setting, '')) as planned
from grids as g
left join plan as p using (study, stage, dataset, method)
group by all
having planned != g.asked
