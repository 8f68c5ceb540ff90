-- The fewest scenes or stretches for a verdict. Five all fall on one side by chance once in 16
-- times.
create macro least_units() as 6;
