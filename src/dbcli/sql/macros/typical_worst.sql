-- The greatest of the recordings' values, or with six recordings or more their median.
create macro typical_worst(each_recording) as
if(len(each_recording) >= least_units(), list_median(each_recording), list_max(each_recording));
