-- A list of exposures in words, such as `10, 20 ms`. Null for an empty list.
create macro in_ms(listed) as
nullif(array_to_string(list_transform(listed, lambda ms: printf('%g', ms)), ', '), '') || ' ms';
