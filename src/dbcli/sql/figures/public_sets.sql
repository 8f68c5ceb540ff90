-- One row per registered data set that is recognised as a public one, with the PSNR and SSIM that
-- its papers report. docs/pixel-metrics.md names the script behind each.
--   official_items: The pairs on which they report. LOL's versions have 15 and 100.
--   official_groups: Its sequences or scenes, where those are published.
with customs (public_set, pattern, psnr_metric, ssim_metric, n_items, n_groups) as (
    values
        ('GoPro', 'go_?pro', 'psnr_8bit', 'ssim_matlab', 1111, 11),
        ('HIDE', 'hide', 'psnr_8bit', 'ssim_matlab', 2025, null),
        ('RealBlur', 'realblur[jr]?', 'psnr_aligned', 'ssim_aligned', 980, 50),
        ('RSBlur', 'rs_?blur', 'psnr_aligned', 'ssim_aligned', 3360, null),
        ('REDS', 'reds', 'psnr_8bit', 'ssim_gaussian', 3000, 30),
        ('DPDD', 'dpdd', 'psnr_rgb', 'ssim_rgb', 76, null),
        ('LOL', 'lol(v[12])?', 'psnr_rgb', 'ssim_gaussian', 15, null)
),

-- The layout counts first, then the name, and then the data's folder, or the one above a split's.
clues as (
    select
        dataset,
        n_items,
        unnest([
            coalesce(details ->> 'public_set', layout), -- A file that is passed on has no root.
            dataset, regexp_extract(root, '(?i)([^/\\]+?)([/\\](test|train|val))?$', 1)
        ]) as clue,
        unnest([1, 2, 3]) as place
    from datasets
    where kind = 'pairs'
)

select
    d.dataset,
    c.public_set,
    c.psnr_metric,
    c.ssim_metric,
    if(c.public_set = 'LOL' and d.n_items > 15, 100, c.n_items) as official_items,
    c.n_groups as official_groups
from clues as d
inner join customs as c on regexp_matches(lower(d.clue), '(^|[^a-z])' || c.pattern || '($|[^a-z])')
qualify row_number() over (partition by d.dataset order by d.place, c.public_set) = 1
