-- One row per study and tracker of the user's.
--   kind: `command`, or `files` for runs that were made elsewhere.
--   source: The command as it was typed, or the folder of trajectories.
--   digest: Identifies the command with the files that it names, or the folder's trajectories.
--   options: The options that the user gave, as JSON.
--   details: The command's arguments, and the digest of each file, as JSON.
create table trackers (
    study varchar,
    tracker varchar,
    kind varchar,
    source varchar,
    digest varchar,
    options varchar,
    details varchar
);
