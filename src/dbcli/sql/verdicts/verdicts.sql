-- One row per study, data set, method and endpoint: whether the method helps, against `blur`. All
-- of an endpoint's rows on a data set come from one stage. docs/verdicts.md states the rule.
--   p_adjusted: Holm's adjustment over the method's rows of one question. No verdict uses it.
--   mean: The mean of the scenes' changes. With under six, the mean over all frames.
--   ci_low: The lower end of the median's interval, from order statistics. Null with few groups.
--   ci_high: Its upper end.
--   p_value: Two-sided: the sign test's of scenes, or the sign-flip test's of stretches.
--   mde: The least shift of the groups' changes that would get a verdict. Null with few groups.
with chosen as (
    select e.*
    from endpoint_evidence as e
    inner join studies as s using (study)
    where
        e.baseline = 'blur' and e.method != 'sharp' and e.tracker is null
        -- Read from the settings, so that computing a further stage never moves a cell.
        and not (e.stage = 'features' and e.metric = 'psnr' and coalesce(
            list_contains(s.config ->> '$.stages.restoration.measures[*]', 'psnr'), false
        ))
    qualify e.stage = first(e.stage) over (
        partition by e.study, e.dataset, e.metric order by e.stage = 'features', e.stage
    )
),

scaled as (
    select
        *,
        p_value * count(p_value) over (
            partition by study, dataset, method, question order by p_value desc, metric asc
            rows unbounded preceding
        ) as step
    from chosen
)

select
    study,
    stage,
    dataset,
    method,
    metric,
    verdict,
    endpoint,
    endpoint_order,
    n_items,
    n_groups,
    effect,
    ci_low,
    ci_high,
    p_value,
    if(p_value is null, null, least(1, max(step) over (
        partition by study, dataset, method, question order by p_value
    ))) as p_adjusted,
    jitter,
    reason,
    if(significant or method = 'placebo', null, mde) as mde,
    if(significant or method = 'placebo', null, groups_needed) as groups_needed,
    complete,
    scope,
    mean,
    worst_group,
    reason_code
from scaled
