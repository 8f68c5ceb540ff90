-- One row per output that has been held against its own input, and whether it is broken.
--   input_psnr: Its RGB PSNR against the input, in dB.
--   changed_cells: The share of a thumbnail in which it shows something else. Null where the input
--     has hardly any range.
--   broken: Whether over 45% of the cells have changed, or that PSNR is under 15 dB and 8 dB below
--     the method's median in the group. Of a seeded method, one broken seed is enough.
with measured as (
    select
        p.study,
        p.dataset,
        p.group_id,
        p.item_id,
        p.part,
        p.method,
        min(f.value) filter (where f.metric = 'input_psnr') as input_psnr,
        max(f.value) filter (where f.metric = 'changed_cells') as changed_cells
    from plan as p
    inner join facts as f using (key)
    where p.measure = 'likeness'
    group by all
)

select
    study,
    dataset,
    group_id,
    item_id,
    part,
    method,
    input_psnr,
    changed_cells,
    coalesce(changed_cells > 0.45, false) or input_psnr < least(
        15, median(input_psnr) over (partition by study, dataset, group_id, method) - 8
    ) as broken
from measured
