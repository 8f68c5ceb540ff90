-- One row per group of which the subset lacks its share. A user's list of members sets no share.
--   asked: The pairs that the subset's rule takes from the group.
--   members: Those in the subset.
with ruled as (
    select distinct
        e.study,
        e.dataset,
        coalesce(
            json_transform(s.config -> '$.subset.per_group_in', '"map(varchar, int)"')[e.dataset],
            (s.config ->> '$.subset.per_group')::integer
        ) as per_group
    from enrolments as e
    inner join studies as s using (study)
    where not list_contains(s.config ->> '$.subset.members[*].dataset', e.dataset)
)

select
    r.study,
    r.dataset,
    p.group_id,
    least(any_value(r.per_group), count(*)) as asked,
    count(m.split) as members
from ruled as r
inner join pairs as p using (dataset)
left join subset_members as m using (study, dataset, item_id)
group by r.study, r.dataset, p.group_id
having members != asked
