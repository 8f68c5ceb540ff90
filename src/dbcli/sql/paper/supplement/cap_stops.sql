-- One row per ORB cap that was tried: what section 3.11's stopping rule decided there.
--   max_saturation: The largest proportion of references or candidates at the cap.
--   max_change: The largest shift in a mean change in q_norm since the cap before.
--   sign_reversed: Whether any of those means changed its sign.
--   outcome: Whether the sweep went on or stopped, and why; or that the rule never held.
with awaited as (
    select distinct study
    from enrolments
    where stage = 'orb_cap' and not finished
)

select
    r.study,
    r.cap,
    r.max_saturation,
    r.max_change,
    r.sign_reversed,
    case
        when r.cap < max(r.cap) over (partition by r.study) then 'went on'
        when a.study is not null then 'unfinished'
        when not r.stops then 'gave up at the limit: the rule never held'
        when r.max_saturation <= (s.config ->> '$.orb_cap.max_saturation')::double
            then 'stopped: the cap is rarely reached'
        else 'stopped: the effects have settled'
    end as outcome
from cap_rule as r
inner join studies as s using (study)
left join awaited as a using (study)
