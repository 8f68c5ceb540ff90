-- One row per study: its settings together with what really ran, for Tables 2 and 3.
--   document: The study's JSON, plus `ran` (`stage_samples`) and `found` (`study_findings`).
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

found as (
    select
        study,
        json_group_object(name, finding) as findings
    from study_findings
    group by study
)

select
    s.study,
    json_merge_patch(s.config, json_object('ran', r.stages, 'found', f.findings)) as document,
    r.used
from studies as s
left join ran as r using (study)
left join found as f using (study)
