-- Format 1 noted less of an image's header. Only a PNG need not be read again to learn the rest.
select * replace (coalesce(revised, if(lower(path) like '%.png', false, null)) as revised)
from file_digests
