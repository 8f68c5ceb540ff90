-- The change in a tracker's score that is too small to count, however alike its runs are. Flow
-- agreement favours runs on the input, whose blur its flow shares: runs on the true sharp frames
-- scored up to 0.035 less, with an ATE that was no worse.
create macro least_change(judged_by) as if(judged_by = 'flow_agreement', 0.05, 0)::double;
