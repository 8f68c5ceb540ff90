-- Whether a value is among those that a figure is the mean of, where there are repeated runs. Their
-- noise only scatters matches and poses, but it always lowers a PSNR, and a high one most. So
-- `pixels` reports the outputs as they are, and its runs serve the test alone.
create macro is_reported(question, run) as (question = 'pixels') = (run is null);
