-- Table 2: the settings of the study that really ran. One row per item that it made use of.
--   item: What is set.
--   setting: Its values, in words.
with lines (place, needs, item, template) as (
    values -- noqa: disable=LT02
    (1, 'restoration', 'Paired images', '{ran.restoration.by_dataset}'),
    (2, 'restoration', 'All-pair representation', '{ran.restoration.view}; '
    || '{stages.restoration.boundary} boundary'),
    (3, 'restoration', 'Direction-control PSF', '{deconvolution.support_px} × '
    || '{deconvolution.support_px} support; L = {ran.restoration.lengths_px} (not calibrated)'),
    (4, 'blur', 'Iterations', 'T = {deconvolution.iterations} unless a method names its own '
    || '(not optimised); {deconvolution.start} first estimate'),
    (5, 'fixed', 'Fixed direction', '{deconvolution.fixed_angle_deg}°, counter-clockwise'),
    (6, 'radon', 'Fourier–Radon', 'Hann window; log power spectrum; side {radon.max_side_px}; '
    || '1° grid'),
    (7, 'calibration', 'Direction calibration', '{ran.calibration.n_items} known blurs; '
    || 'L = {calibration.lengths_px}; angles {calibration.angles_deg}; '
    || 'noise {calibration.noise_sigmas}'),
    (8, 'random', 'Random control', 'Seeds {seeds.random}; SHA-256 of the image ID'),
    (9, 'subset', 'Fixed subset', '{found.subset}'),
    (10, 'interior', 'Valid interior', '{pixels.border_px}-pixel border excluded'),
    (11, 'restoration', 'Cluster bootstrap', '{stages.restoration.bootstrap.replicates} '
    || 'replicates; seed {stages.restoration.bootstrap.seed}; groups resampled whole'),
    (12, 'adaptive', 'Confidence bootstrap', '{statistics.confidence.replicates} replicates; '
    || 'seed {statistics.confidence.seed}; groups resampled whole'),
    (13, 'fallback', 'Confidence threshold', 'c = {deconvolution.confidence_threshold} '
    || '(not optimised)'),
    (14, 'wiener', 'Wiener balance', '{deconvolution.wiener_balance} (not tuned)'),
    (15, 'wiener', 'Wiener sensitivity', '{ran.wiener.n_items} images; also '
    || '{stages.wiener.also_balances}'),
    (16, 'features', 'Feature sample', '{ran.features.by_dataset}; L = {ran.features.lengths_px}'),
    (17, 'features', 'Matching and RANSAC', '{features.detectors}; {features.cap} features; '
    || 'ratio {features.ratio}; {features.model}; {features.threshold_px} px'),
    (18, 'match_grid', 'Feature grid', '{features.grid.models}; ratio {features.grid.ratios}; '
    || 'RANSAC {features.grid.thresholds_px} px'),
    (19, 'edges', 'Edges', 'Canny {edges.canny_thresholds}; tolerance {edges.tolerances_px} px'),
    (20, 'features', 'Feature bootstrap', '{stages.features.bootstrap.replicates} replicates; '
    || 'seed {stages.features.bootstrap.seed}; groups resampled whole'),
    (21, 'features', 'Evidence hierarchy', 'Restoration: {ran.restoration.n_items} pairs; '
    || 'features: {ran.features.n_items} pairs'),
    (22, 'blur', 'Learned and other methods', '{found.methods}'),
    (23, 'orb_cap', 'ORB cap sensitivity', 'nfeatures = {found.caps}'),
    (24, 'restoration', 'Sign flips of group means', '{ran.restoration.sign_flips}'),
    (25, 'oracle', 'Joint oracle', '{ran.oracle.n_items} images; L = {oracle.lengths_px}; '
    || 'angles {oracle.angle_step_deg}° apart; chosen by PSNR against the reference'),
    (26, 'stopping', 'RL stopping controls', '{found.n_calibration} calibration and '
    || '{found.n_validation} validation images in disjoint groups; locked {found.locks}'),
    (27, 'odometry', 'Odometry', '{ran.odometry.n_items} sequences; {odometry.threshold_px} px; '
    || '{odometry.iterations} iterations; at least {odometry.min_inliers} inliers')
), -- noqa: enable=LT02

filled as (
    select
        f.study,
        l.place,
        l.item,
        filled_in(l.template, f.document) as setting
    from study_facts as f
    inner join lines as l on list_contains(f.used, l.needs)
)

select
    study,
    row_number() over (partition by study order by place) as row_order,
    item,
    setting
from filled
where setting is not null
