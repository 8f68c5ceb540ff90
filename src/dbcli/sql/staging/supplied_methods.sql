-- One row per study, data set and user's method, also where the method is absent from the set.
--   kind: `folder`, `function`, `onnx`, `checkpoint`, or `absent` where it has no outputs there.
--   source: Its folder or file.
--   digest: SHA-256 of its weights, code or outputs.
--   architecture: A checkpoint's architecture.
--   precision: The arithmetic of a checkpoint or a module: `float32` unless the user chose another.
--     Null for other methods, which choose their own.
--   official_weights: Which of the paper's two checkpoints has this SHA-256, else null.
--   is_control: Whether the label is in `subset.only_methods`, as the paper's models are.
--   note: What a reader should know before comparing it with the paper, else null.
with bound as (
    select
        s.study,
        d.dataset,
        s.method,
        coalesce(m.kind, 'absent') as kind,
        m.source,
        m.digest,
        m.details ->> 'architecture' as architecture,
        coalesce(m.details ->> 'precision', case
            when m.kind = 'checkpoint' then coalesce(m.details ->> '$.options.precision', 'float32')
        end) as precision,
        m.details ->> 'official_weights' as official_weights,
        list_contains((c.config -> '$.subset.only_methods')::varchar[], lower(s.method))
            as is_control,
        case lower(s.method) when 'nafnet' then 'NAFNet' when 'restormer' then 'Restormer' end
            as paper_model
    from study_methods as s
    inner join studies as c using (study)
    inner join study_datasets as d using (study)
    left join methods as m on s.method = m.method and d.dataset = m.dataset
)

select
    study,
    dataset,
    method,
    coalesce(paper_model, method) as label,
    kind,
    source,
    digest,
    architecture,
    precision,
    official_weights,
    is_control,
    case
        when kind = 'absent' then 'absent from this data set'
        when paper_model is null or starts_with(official_weights, paper_model) then null
        when kind = 'checkpoint' then 'other weights than the official ones'
        else 'not run from the official checkpoint: weights unverified'
    end as note
from bound
