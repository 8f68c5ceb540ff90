"""The three kinds of file that hold ROS messages, each opened for its topics and their bytes.

No message definition is read from them. Only standard types are used, so a topic of any other
type or schema is in nobody's way.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from dbcli.errors import UserError
from dbcli.textfiles import read_text


class Channel(NamedTuple):
    topic: str
    #: As ROS 2 spells it, such as `sensor_msgs/msg/Image`.
    type: str
    #: How its messages are serialised: `ros1`, `cdr`, or in a way that is not read.
    encoding: str
    n_messages: int


class BagFile(NamedTuple):
    channels: list[Channel]
    #: When its first and its last message were logged.
    span_ns: tuple[int, int]
    #: A topic's messages from a time on, each with its time of logging, in that order.
    messages: Callable[[str, int], Iterable[tuple[int, bytes]]]


def open_files(path: Path, stack: ExitStack) -> list[BagFile]:
    """Those of one bag, in order. They stay open until `stack` is closed."""
    openers = {".bag": _open_ros1, ".mcap": _open_mcap, ".db3": _open_sqlite}
    files = _files_of_folder(path) if path.is_dir() else [path]
    return [openers[file.suffix.lower()](file, stack) for file in files]


def _files_of_folder(folder: Path) -> list[Path]:
    from ruamel.yaml import YAML

    listed = YAML(typ="safe").load(read_text(folder / "metadata.yaml"))
    names = listed["rosbag2_bagfile_information"]["relative_file_paths"]
    files = [folder / Path(name).name for name in names]
    for file in (file for file in files if not file.is_file()):
        raise UserError(f"{folder} lacks {file.name}, which its metadata.yaml names; restore it.")
    return files


def _open_ros1(path: Path, stack: ExitStack) -> BagFile:
    from rosbags.rosbag1 import Reader

    reader = stack.enter_context(Reader(path))

    def messages(topic: str, start: int) -> Iterable[tuple[int, bytes]]:
        connections = [connection for connection in reader.connections if connection.topic == topic]
        return (record[1:] for record in reader.messages(connections, start=start))

    channels = [Channel(c.topic, c.msgtype, "ros1", c.msgcount) for c in reader.connections]
    return BagFile(channels, (reader.start_time, reader.end_time), messages)


def _open_mcap(path: Path, stack: ExitStack) -> BagFile:
    from mcap.reader import make_reader

    reader = make_reader(stack.enter_context(path.open("rb")), validate_crcs=True)
    summary = reader.get_summary()
    if summary and (totals := summary.statistics) and summary.channels:
        channels, schemas, counts = summary.channels, summary.schemas, totals.channel_message_counts
        times = [totals.message_start_time, totals.message_end_time]
    else:  # The summary is optional.
        channels, schemas, counts, times = {}, {}, Counter(), []
        for schema, channel, message in reader.iter_messages(log_time_order=False):
            channels[channel.id], schemas[channel.schema_id] = channel, schema
            counts[channel.id] += 1
            times.append(message.log_time)

    def messages(topic: str, start: int) -> Iterable[tuple[int, bytes]]:
        # Without an index, sorting would hold the whole topic in memory.
        indexed = bool(summary and summary.chunk_indexes)
        records = reader.iter_messages([topic], starting_at=start, log_time_order=indexed)
        return ((message.log_time, message.data) for _, _, message in records)

    listed = []
    for number, channel in channels.items():
        if schema := schemas.get(channel.schema_id):
            name = schema.name if "/msg/" in schema.name else schema.name.replace("/", "/msg/")
            listed.append(
                Channel(channel.topic, name, channel.message_encoding, counts.get(number, 0))
            )
    return BagFile(listed, (min(times, default=0), max(times, default=0)), messages)


def _open_sqlite(path: Path, stack: ExitStack) -> BagFile:
    """`rosbags` cannot open one in which the recorder marked any definition as unknown."""
    address = f"{path.absolute().as_uri()}?immutable=1"
    database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
    channels = database.execute(
        "select name, type, serialization_format, count(*) "
        "from messages join topics on topics.id = topic_id group by topic_id"
    ).fetchall()
    first, last = database.execute("select min(timestamp), max(timestamp) from messages").fetchone()

    def messages(topic: str, start: int) -> Iterable[tuple[int, bytes]]:
        return database.execute(
            "select timestamp, data from messages join topics on topics.id = topic_id "
            "where name = ? and timestamp >= ? order by timestamp",
            (topic, start),
        )

    return BagFile(list(map(Channel._make, channels)), (first or 0, last or 0), messages)
