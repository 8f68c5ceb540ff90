-- Format 1 knew only the first version of the algorithms.
select * replace (coalesce(algorithm_version, 1) as algorithm_version) -- noqa: AM04
from enrolments
