-- One row per three input frames through which corners were followed, for flow agreement.
--   time_s: The three frames' times.
--   pixels: The corners' columns and rows in the first frame, then in the second and the third.
--     Empty where under 20 corners could be followed.
create table corner_triples (
    key uuid,
    time_s double[],
    pixels double[]
);
