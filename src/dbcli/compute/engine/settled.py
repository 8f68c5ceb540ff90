"""A mark that a run left nothing to follow up, which spares the next run asking every stage.

It names all that follow-ups and statistics depend on, so any change voids it. It may be deleted.
"""

from contextlib import suppress

from dbcli.digests import digest
from dbcli.filedigests import package_stamps
from dbcli.warehouse import commits
from dbcli.warehouse.store import Store


class SettledMark:
    def __init__(self, store: Store, circumstances: object):
        """`circumstances` are what the follow-ups depend on beside the warehouse and our code."""
        self._store, self._path = store, store.root / commits.COMMITS / "settled.json"
        self._given = digest(circumstances, package_stamps())

    def holds(self) -> bool:
        with suppress(OSError):
            return self._state().encode() in self._path.read_bytes()
        return False

    def leave(self) -> None:
        commits.write_json(self._path, self._state())

    def _state(self) -> str:
        parts = sorted(part.name for of_table in self._store.parts.values() for part in of_table)
        return digest(self._given, parts)
