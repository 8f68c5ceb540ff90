-- One row per study: its settings together with what really ran, for Tables 2 and 3.
--   document: The study's JSON, plus `ran` (the rows of `stage_samples` by stage) and `found`.
--   used: The stages that have results, with their samples, measures and families of methods.
with ran as (
    select
        study,
        json_group_object(stage, {
            'n_items': n_items, 'n_groups': n_groups, 'by_dataset': by_dataset,
            'sign_flips': sign_flips, 'lengths_px': lengths_px, 'view': image_view,
            'status': if(finished, 'complete', 'unfinished')
        }) as stages,
        list_sort(list_distinct(flatten(list(used)))) as used
    from stage_samples
    group by study
),

members as (
    select
        study,
        dataset,
        count(*) as n_items,
        count(*) filter (where split = 'calibration') as n_calibration
    from subset_members
    group by all
),

findings as (
    select
        study,
        unnest(['subset', 'n_calibration', 'n_validation']) as name,
        unnest([
            string_agg(dataset || ' ' || n_items, '; ' order by dataset),
            sum(n_calibration)::varchar,
            sum(n_items - n_calibration)::varchar
        ]) as finding
    from members
    group by study
    union all
    select
        study,
        'locks' as name,
        string_agg(
            printf('%s: λ = %g, τ = %g', method, tv_weight, multiplier), '; ' order by method
        ) as finding
    from locks
    group by study
    union all
    select
        study,
        'caps' as name,
        string_agg(cap::varchar, ', ' order by cap) || coalesce(
            '; the stopping rule held at ' || min(cap) filter (where stops),
            '; the stopping rule has not held'
        ) as finding
    from cap_rule
    group by study
    union all
    select
        study,
        'methods' as name,
        string_agg(distinct method, ', ' order by method) as finding
    from study_methods
    group by study
),

found as (
    select
        study,
        json_group_object(name, finding) as findings
    from findings
    group by study
)

select
    s.study,
    json_merge_patch(s.config, json_object('ran', r.stages, 'found', f.findings)) as document,
    r.used
from studies as s
left join ran as r using (study)
left join found as f using (study)
