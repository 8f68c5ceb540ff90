-- One row per registered data set that bears one of the paper's names.
--   is_official: For pairs, whether it has the official test set's counts and its `blur` images
--     (not `blur_gamma`). For `tum`, whether it has ten sequences or more, as the paper had, with
--     the paper's camera, exposure and rendering.
select
    d.dataset,
    coalesce(
        (d.details::json ->> 'is_official')::boolean, -- A file that is passed on has no options.
        case
            when coalesce(d.derived_from, d.dataset) = 'tum'
                then
                    d.n_items >= 10 and (d.details::json ->> 'rendering') is null
                    and (d.details::json ->> [
                        'fx', 'fy', 'cx', 'cy', 'depth_scale', 'exposure_ms', 'exposure_samples'
                    ])::double[] = [525, 525, 319.5, 239.5, 5000, 20, 9]
            else
                d.n_items = o.n_items and d.n_groups = o.n_groups
                and coalesce(d.details::json ->> 'split', 'test') = 'test'
                and coalesce(lower(d.options::json ->> 'blur_folder'), 'blur') in ('blur', 'input')
        end,
        false
    ) as is_official
from datasets as d
left join official_sets as o using (dataset)
where o.dataset is not null or coalesce(d.derived_from, d.dataset) = 'tum'
