-- One row per user's method and data set that it is bound to.
--   kind: `folder`, `function`, `onnx` or `checkpoint`.
--   source: The folder, the file, or the function's address.
--   digest: SHA-256 of the weights, of the function's file, or of a folder's outputs.
--   details: What else is known of it, such as its architecture, as JSON.
--   pinned: Whether the user bound it to this data set with `@`.
create table methods (
    method varchar,
    dataset varchar,
    kind varchar,
    source varchar,
    digest varchar,
    details varchar,
    pinned boolean
);
