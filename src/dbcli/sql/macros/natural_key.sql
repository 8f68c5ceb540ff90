-- Sorts labels as people do, with `e2` before `e10`: each number is padded to 12 digits.
create macro natural_key(label) as
regexp_replace(
    regexp_replace(lower(label), '(\d+)', '00000000000\1', 'g'), '0*(\d{12,})', '\1', 'g'
);
