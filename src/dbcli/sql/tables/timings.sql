-- One row per frame on which a user's model was timed, while nothing else of the run was at work.
--   model: Identifies the code or weights, with their options. See `timed_models`.
--   pixels: The size of frame that the time stands for.
--   asked_device: The run's `--device`. A run with another one times the model again.
--   sample: The frame's place among those that were timed.
--   restore_ms: The time from the call until the output is an array in the main memory.
create table timings (
    model varchar,
    pixels bigint,
    asked_device varchar,
    device varchar,
    sample integer,
    restore_ms double
);
