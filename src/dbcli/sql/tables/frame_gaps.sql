-- One row per recording whose motion has been looked at, so that no later run reads it for that.
--   digest: Identifies the recording.
--   usual_gap: The frames in `two_view.gap_s`.
--   gap: That number, or two or four times it where little moves in most of the recording.
create table frame_gaps (
    dataset varchar,
    digest varchar,
    usual_gap integer,
    gap integer
);
