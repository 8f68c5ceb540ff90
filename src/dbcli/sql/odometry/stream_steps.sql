-- One row per odometry step that a study asks for: a stream, a detector and two frames.
--   frame: The later frame. The step starts at the frame before it.
--   matches: Matches that pass the ratio test and have depth in the earlier frame.
--   inliers: Matches that RANSAC keeps, also where they are too few for a pose.
select * exclude (setting)
from run_steps
where setting = 'primary'
