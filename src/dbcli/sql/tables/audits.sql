-- One row per data set or user's method on one that has been audited, and per confirmed finding.
--   method: The user's method. Empty for the data set itself.
--   digest: Identifies what was audited. Any change to it brings a new audit.
--   finding: The name of what the audit found and the user confirmed. Null where it found nothing.
--   cause: What the audit saw.
create table audits (
    dataset varchar,
    method varchar,
    digest varchar,
    finding varchar,
    cause varchar
);
