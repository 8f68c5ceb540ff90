-- Whether a change goes in a metric's better direction; null where the metric has none. Changes
-- that cancel, such as one inlier more and one fewer, leave a rounding error that is no gain.
create macro improves(direction, change) as direction * change > 1e-12;
