-- The number that a setting gives a parameter, else null: setting_value('cap=4000', 'cap').
create macro setting_value(setting, parameter) as
try_cast(split_part(split_part(',' || setting, ',' || parameter || '=', 2), ',', 1) as double);
