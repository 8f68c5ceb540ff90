-- One row per recording, seed and contrast in which only one side is among `partly_scored_methods`:
-- the mean difference over the frames, pairs of frames or steps that both sides have.
--   baseline_seed: The baseline's seed, where it has seeds.
with frames as (
    select
        v.*,
        s.method is not null as sampled
    from cell_values as v
    semi join partly_scored_methods using (study, stage, dataset)
    left join partly_scored_methods as s using (study, stage, dataset, method)
    where v.part is not null
)

select
    m.study,
    m.stage,
    m.dataset,
    m.item_id,
    m.method,
    b.method as baseline,
    m.seed,
    b.seed as baseline_seed,
    m.setting,
    m.metric,
    exact_mean(m.value - b.value) as difference
from frames as m
inner join frames as b using (study, stage, dataset, item_id, part, setting, metric)
where m.sampled != b.sampled and m.partner is not distinct from b.partner
group by all
