"""A report is passed on, so no path of the machine that made it may enter it."""

import pyarrow as pa

from dbcli.warehouse.sharing import without_paths

#: The columns of names that users chose, which stay as typed, and the settings, which are parsed.
_NAMES = {
    "study", "dataset", "stored_dataset", "method", "baseline", "label", "tracker", "metric",
    "group_id", "item_id", "worst_group", "config",
}  # fmt: skip


def public(table: pa.Table) -> pa.Table:
    """Without paths in any column of free text."""
    for index, column in enumerate(table.schema):
        if pa.types.is_string(column.type) and column.name not in _NAMES:
            texts = table[index].to_pylist()
            clean = {text: text and without_paths(text) for text in set(texts)}
            if any(text != cleaned for text, cleaned in clean.items()):
                table = table.set_column(
                    index, column, pa.array(map(clean.get, texts), column.type)
                )
    return table
