-- One row per user's method and data set that it is bound to.
--   kind: `folder`, `function`, `onnx` or `checkpoint`.
--   source: The folder, the file, or the function's address. Null for an imported method.
--   digest: SHA-256 of the weights, of a folder's outputs, or of a function's code and probes.
--   details: What else is known of it, such as its architecture, as JSON.
--   pinned: Whether the user bound it to this data set with `@`.
--   files: The digest, size and times of each file that a model uses, as JSON. Where it is
--     null, `digest` covers those files.
--   probes: A function's outputs on a few frames, in brief, as JSON. Where it is null, the
--     function is known by its address and files, and is checked against its stored PSNRs.
--   frozen: True where its results are kept whatever becomes of its files, else null.
create table methods (
    method varchar,
    dataset varchar,
    kind varchar,
    source varchar,
    digest varchar,
    details varchar,
    pinned boolean,
    files varchar,
    probes varchar,
    frozen boolean
);
