-- The setting under which `example_pictures` has the close-ups of two methods, in either order.
create macro zoom_setting(one, other) as
'zoom=' || md5(least(one, other) || chr(10) || greatest(one, other));
