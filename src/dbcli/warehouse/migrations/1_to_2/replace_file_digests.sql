-- Format 1 noted less of an image's header. Only a PNG need not be read again to learn the rest.
select * replace (if(lower(path) like '%.png', revised is true, revised) as revised) -- noqa: AM04
from file_digests
