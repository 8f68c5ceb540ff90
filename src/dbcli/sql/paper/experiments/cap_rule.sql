-- One row per ORB cap: section 3.11's stopping rule, over every data set and method. From the last
-- of the study's first caps onward, the sweep ends at the first cap that `stops`.
--   max_saturation: The largest proportion of references or candidates at the cap.
--   max_change: The largest shift in a mean change in q_norm since the cap before.
--   sign_reversed: Whether any of those means changed its sign.
--   stops: Whether the caps are rarely reached, or the effects have settled.
with steps as (
    select
        study,
        cap,
        greatest(reference_saturation, candidate_saturation) as saturation,
        q_norm_change,
        lag(q_norm_change) over (partition by study, dataset, method order by cap) as earlier
    from cap_cells
),

extremes as (
    select
        study,
        cap,
        max(saturation) as max_saturation,
        max(abs(q_norm_change - earlier)) as max_change,
        bool_or(q_norm_change * earlier < 0) as sign_reversed
    from steps
    group by all
)

select
    e.study,
    e.cap,
    e.max_saturation,
    e.max_change,
    e.sign_reversed,
    e.cap >= list_max((s.config ->> '$.orb_cap.caps')::integer[]) and (
        e.max_saturation <= (s.config ->> '$.orb_cap.max_saturation')::double
        or coalesce(
            e.max_change <= (s.config ->> '$.orb_cap.max_change')::double and not e.sign_reversed,
            false
        )
    ) as stops
from extremes as e
inner join studies as s using (study)
