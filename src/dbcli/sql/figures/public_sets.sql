-- One row per registered data set that is recognised as a public one, with the PSNR and SSIM that
-- its papers report. docs/pixel-metrics.md names the script behind each.
with customs (public_set, pattern, psnr_metric, ssim_metric) as (
    values
        ('GoPro', 'go_?pro', 'psnr_8bit', 'ssim_matlab'),
        ('HIDE', 'hide', 'psnr_8bit', 'ssim_matlab'),
        ('RealBlur', 'realblur[jr]?', 'psnr_aligned', 'ssim_aligned'),
        ('RSBlur', 'rs_?blur', 'psnr_aligned', 'ssim_aligned'),
        ('REDS', 'reds', 'psnr_8bit', 'ssim_gaussian'),
        ('DPDD', 'dpdd', 'psnr_rgb', 'ssim_rgb'),
        ('LOL', 'lol(v[12])?', 'psnr_rgb', 'ssim_gaussian')
),

-- The layout counts first, then the name, and then the data's folder, or the one above a split's.
clues as (
    select
        dataset,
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
    c.ssim_metric
from clues as d
inner join customs as c on regexp_matches(lower(d.clue), '(^|[^a-z])' || c.pattern || '($|[^a-z])')
qualify row_number() over (partition by d.dataset order by d.place, c.public_set) = 1
