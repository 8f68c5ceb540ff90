-- One row per stage that has results: what it really ran on.
--   n_items: The number of pairs, sequences or conditions with results.
--   by_dataset: Those numbers by data set, as text.
--   sign_flips: How each data set's group means are tested, as text.
--   lengths_px: The kernel lengths that the built-in methods' labels name, as text.
--   image_view: What is scored of each image, as text.
--   used: The stage's name, and those of its sample, its measures and its families of methods.
--   finished: Whether all that was asked of the stage is computed and analysed.
with counts as (
    select
        study,
        stage,
        dataset,
        count(distinct item_id) as n_items,
        count(distinct group_id) as n_groups
    from plan
    semi join results using (key)
    group by all
),

-- A sequence counts once, at however many exposures.
totals as (
    select
        p.study,
        p.stage,
        count(distinct [coalesce(d.derived_from, p.dataset), p.item_id])
        filter (where p.item_id is not null) as n_items,
        count(distinct [coalesce(d.derived_from, p.dataset), p.group_id])
        filter (where p.group_id is not null) as n_groups
    from plan as p
    semi join results using (key)
    left join datasets as d using (dataset)
    group by all
),

samples as (
    select
        e.study,
        e.stage,
        s.config,
        json_extract(s.config, '$.stages.' || e.stage) as declared,
        t.n_items,
        t.n_groups,
        string_agg(e.dataset || ' ' || c.n_items, '; ' order by e.dataset) as by_dataset,
        string_agg(
            e.dataset || case
                when c.n_groups = 1 then ': one group, no test'
                when pow(2, c.n_groups) <= (s.config ->> '$.statistics.sign_flips')::bigint
                    then ': exact, 2^' || c.n_groups
                when c.n_groups > 1 then ': Monte Carlo'
            end,
            '; ' order by e.dataset
        ) as sign_flips,
        bool_and(e.finished and e.analysed_digest is not null) as finished
    from enrolments as e
    inner join studies as s using (study)
    left join totals as t using (study, stage)
    left join counts as c using (study, stage, dataset)
    group by all
)

select
    study,
    stage,
    n_items,
    n_groups,
    by_dataset,
    sign_flips,
    coalesce(nullif(array_to_string(
        list_sort(list_distinct(
            regexp_extract_all(declared ->> 'methods', '_l(\d+)', 1)::integer[]
        )),
        ', '
    ), ''), 'none set') as lengths_px,
    case declared ->> 'view'
        when 'crop' then filled_in('Grey centre crop of {pixels.crop_px} px', config)
        when 'frame' then 'Grey whole frames'
        when 'rgb' then 'RGB whole frames'
    end as image_view,
    [stage] || if(stage = 'calibration', [], [declared ->> 'sample'])
    || json_extract_string(declared, '$.measures[*]')
    || regexp_extract_all(declared ->> 'methods', '"([a-z]+)', 1) as used,
    finished
from samples
where n_items > 0
