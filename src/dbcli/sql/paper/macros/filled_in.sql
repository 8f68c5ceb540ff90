-- A text in which each `{path}` is replaced by that value of a JSON object, or null where one is
-- missing: filled_in('T = {deconvolution.iterations}', config). A list is spelt with commas.
create macro filled_in(template, document) as
list_reduce( -- noqa: PRS
    list_transform(
        regexp_split_to_array(template, '[{}]'),
        lambda part, place: case
            when place % 2 = 1 then part
            when json_type(document, '$.' || part) = 'VARCHAR'
                then json_extract_string(document, '$.' || part)
            else regexp_replace(
                replace(json_extract_string(document, '$.' || part), ',', ', '),
                '[\[\]"]|\.0\b', '', 'g'
            )
        end
    ),
    lambda sofar, part: sofar || part
);
