-- One row per reason why a task's latest attempt left results missing.
--   message: What went wrong.
--   in_input: Whether the cause lies in the user's files or method, and not in dbcli.
create table failures (
    dataset varchar,
    unit varchar,
    message varchar,
    in_input boolean
);
