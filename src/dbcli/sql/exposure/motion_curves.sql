-- The rows of `gain_by_blur` for recordings: each question's metric by band of motion.
--   dataset: The name that the user gave it.
--   axis: `blur_px` for rendered frames and `motion_px` for recorded ones. See `frame_motion`.
--   band: From 1, for the frames that move least, to at most 6.
--   length_px: The median length of the blur, or motion from frame to frame, in that band.
--   value: The mean over its frames.
--   change: The mean of the method minus `blur`.
--   n_frames: The frames or steps in the band.
select
    study,
    dataset,
    question,
    metric,
    method,
    axis,
    band,
    blur as length_px,
    value,
    change,
    n_frames
from gain_by_blur
where axis != 'input_psnr'
