"""Sequences whose depth is zero everywhere."""

from dbcli.errors import UserError
from dbcli.ingest.audit.evidence import Data, Finding
from dbcli.ingest.clips import Clip, Reader
from dbcli.messages import listing
from dbcli.stats.stretches import spread

_FRAMES = 8


def check_data(data: Data) -> Finding | None:
    if not (empty := [clip.group_id for clip in data.clips if _empty(clip)]):
        return None
    cause = f"the depth of {listing(empty, 8)} is zero in every sampled frame"
    return Finding(cause, advice="save it again as 16-bit integers, at depth_scale units a metre")


def _empty(clip: Clip) -> bool:
    sources = spread([frame.depth for frame in clip.frames if frame.depth], _FRAMES)
    try:
        return bool(sources) and not any(Reader()(source).any() for source in sources)
    except UserError:
        return False
