-- Table 7: the mean change in PSNR from the blurred input by kernel length, in dB, with its 95%
-- cluster-bootstrap interval and the median over images. One row per data set and direction source.
--   source: The methods' label without its length.
--   l5: The mean at L = 5.
--   l5_median: The median at L = 5.
--   l9: The mean at L = 9.
--   l9_median: The median at L = 9.
--   l13: The mean at L = 13.
--   l13_median: The median at L = 13.
--   l17: The mean at L = 17.
--   l17_median: The median at L = 17.
--   l21: The mean at L = 21.
--   l21_median: The median at L = 21.
with cells as (
    select
        s.study,
        s.dataset,
        s.source,
        concat(m.family_label, ', T = ' || m.iterations) as label,
        min(m.method_order) as method_order,
        map(list(s.length_px), list([s.mean, s.ci_low, s.ci_high, s.median])) as by_length
    from length_sensitivity as s
    inner join method_labels as m using (method)
    where s.metric = 'psnr' and s.length_px in (5, 9, 13, 17, 21)
    group by all
)

select
    study,
    row_number() over (partition by study order by dataset, method_order) as row_order,
    dataset,
    source,
    label,
    by_length[5][1] as l5,
    by_length[5][2] as l5_low,
    by_length[5][3] as l5_high,
    by_length[5][4] as l5_median,
    by_length[9][1] as l9,
    by_length[9][2] as l9_low,
    by_length[9][3] as l9_high,
    by_length[9][4] as l9_median,
    by_length[13][1] as l13,
    by_length[13][2] as l13_low,
    by_length[13][3] as l13_high,
    by_length[13][4] as l13_median,
    by_length[17][1] as l17,
    by_length[17][2] as l17_low,
    by_length[17][3] as l17_high,
    by_length[17][4] as l17_median,
    by_length[21][1] as l21,
    by_length[21][2] as l21_low,
    by_length[21][3] as l21_high,
    by_length[21][4] as l21_median
from cells
