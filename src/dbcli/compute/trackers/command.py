"""A user's SLAM system as a command, which reads a folder of frames and writes a trajectory."""

import json
import re
import shutil
import signal
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from dbcli.compute.engine.outcomes import FailedError, Failure, Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.compute.engine.scratch import scratch_folder, writing_scratch
from dbcli.compute.trackers.colmap import Colmap
from dbcli.compute.trackers.layouts import TUM, Layout
from dbcli.compute.trackers.metrics_file import read_metrics
from dbcli.compute.trackers.programs import Ending, run_program
from dbcli.compute.trackers.sequence_files import exported_names, run_image
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.named_files import SCRIPTS, option_and_value, used_by_command
from dbcli.errors import UserError
from dbcli.filedigests import file_stamp
from dbcli.ingest.clips import Frame
from dbcli.ingest.images import encode_png
from dbcli.ingest.pose_files import UnfitError
from dbcli.ingest.trajectories import Run, read_run

PATHS, LABELS = ("sequence", "trajectory"), ("dataset", "name", "method", "run")
PLACEHOLDERS = (*PATHS, "metrics", *LABELS)
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(PLACEHOLDERS)})\}}")
#: SIGHUP, SIGINT, SIGKILL and SIGTERM come from a user, a scheduler or a lack of memory. A shell
#: or a container reports them as 128 more.
_ENDED_FROM_OUTSIDE = {status for number in (1, 2, 9, 15) for status in (-number, 128 + number)}
#: As a shell and the loader of libraries report it.
_CANNOT_LOAD = 127
_NO_ROOM = re.compile("(?i)no space left on|not enough space on|disk quota exceeded|disk is full")


def placeholders(arguments: Sequence[str]) -> set[str]:
    return {name for word in arguments for name in _PLACEHOLDER.findall(word)}


def _other_stamps(command: UserCode) -> dict[str, str]:
    """Stamps the paths that the command may write, leaving out its scripts and input files."""
    given = {option_and_value(word)[1] for word in command.arguments}
    used = used_by_command(command.arguments, command.folder or Path.cwd())
    values = given | {str(file) for file in used if file.suffix not in SCRIPTS}
    values -= given & command.files.keys()
    return {value: file_stamp(Path(value)) for value in values if Path(value).is_absolute()}


def filled(command: UserCode, values: Mapping[str, object]) -> list[str]:
    """Each value stays within its argument, and is not searched for placeholders itself."""
    return [_PLACEHOLDER.sub(lambda m: str(values[m[1]]), word) for word in command.arguments]


@dataclass
class _Stream:
    """A method's outputs on disk, without noise. All of its runs are made from them."""

    folder: Path
    layout: Layout
    frames: list[Frame] = field(default_factory=list)

    def add(self, sample: Sample) -> None:
        frame = sample.scene.frame
        image = self.layout.image_name(frame), encode_png(self.layout.pixels(sample.image))
        _write(self.folder, [image, *self.layout.frame_files(sample.scene)])
        self.frames.append(frame)

    def write_run(self, sequence: Path, seed: int) -> None:
        shutil.copytree(self.folder, sequence, ignore=shutil.ignore_patterns("rgb", "mav0"))
        for frame in self.frames:
            name = self.layout.image_name(frame)
            stored = np.fromfile(self.folder / name, np.uint8)
            pixels = np.asarray(cv2.imdecode(stored, cv2.IMREAD_UNCHANGED))
            pixels = pixels[..., ::-1] if pixels.ndim == 3 else pixels
            _write(sequence, [(name, run_image(pixels, seed, frame))])
        _write(sequence, self.layout.text_files(self.frames))


def _write(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@dataclass(frozen=True, eq=False)
class CommandRun(Measure):
    """One run on one stream. Whatever the command itself does once it has started is a result."""

    command: UserCode
    #: Identifies the method's outputs, which are written once for all runs and commands.
    stream: str
    seed: int
    labels: Mapping[str, object]
    limit_s: float
    layout: Layout = TUM

    @property
    def can_be_rehearsed(self) -> bool:
        return False

    def add(self, kept: _Stream | None, sample: Sample) -> _Stream:
        if kept is None:
            self.command.refuse_unless_runnable()
        with writing_scratch():
            stream = kept or sample.memo(
                self.stream, lambda: _Stream(scratch_folder(), self.layout)
            )
            sample.memo((self.stream, "written"), lambda: stream.add(sample))
        return stream

    def finish(self, kept: _Stream) -> Result:
        self.command.refuse_unless_runnable()
        with writing_scratch():
            home = scratch_folder()
            sequence, trajectory, work = home / "sequence", home / "trajectory.txt", home / "work"
            kept.write_run(sequence, self.seed)
            work.mkdir()
        values = {"sequence": sequence, "trajectory": trajectory, **self.labels}
        metrics = values["metrics"] = home / "metrics.json"
        before = _other_stamps(self.command)
        try:
            ending = run_program(filled(self.command, values), work, home / "log", self.limit_s)
        except OSError as error:
            raise UserError(
                f"The tracker {self.command.label} cannot be started ({error.strerror}); check "
                f"that {self.command.arguments[0]} is a program, or name its interpreter first."
            ) from None
        run = self._outcome(ending, trajectory, kept.frames)
        figures = read_metrics(metrics)
        shutil.rmtree(home, ignore_errors=True)
        if run.fault:
            self._refuse_outside_causes(ending)
        log = ending.log + (f"\ndbcli: {run.detail}\n" if run.detail else "")
        changed = _other_stamps(self.command).items() - before.items()
        written = json.dumps(sorted(path for path, _ in changed if Path(path).is_file()))
        row = {"timed_out": ending.status is None, "elapsed_s": ending.elapsed_s, "log": log}
        return Rows("tracker_outputs", [run.row() | row | figures | {"written": written}])

    def _refuse_outside_causes(self, ending: Ending) -> None:
        """The command may have filled another disk, or freed this one as it ended."""
        if ending.status in _ENDED_FROM_OUTSIDE:
            cause = (
                f"was ended from outside (status {ending.status}), as by a scheduler, a lack of "
                "memory or a script that passes on the status of a process that it has stopped"
            )
        elif ending.status == _CANNOT_LOAD:
            cause = f"could not load a program or a library ({ending.last_line})"
        elif _NO_ROOM.search(ending.log):
            cause = "found a disk full"
        else:
            return
        text = f"A run of {self.command.label} {cause}; run the same command again to repeat it."
        raise FailedError(Failure(text, in_input=False))

    def _outcome(self, ending: Ending, trajectory: Path, frames: Sequence[Frame]) -> Run:
        if ending.status is None:
            return Run.lost(f"the command passed its time limit of {self.limit_s:g} s")
        if ending.status < 0:
            return Run.lost(f"the command crashed ({signal.strsignal(-ending.status)})")
        if ending.status:
            return Run.lost(f"the command ended with exit status {ending.status}")
        if not trajectory.is_file():
            built_in = isinstance(self.command, Colmap)
            return Run.lost(
                "COLMAP found no model" if built_in else "the command wrote no trajectory"
            )
        try:
            times = np.unique([frame.time_s or 0 for frame in frames])  # Two cameras share theirs.
            return read_run(trajectory, times, namings=[exported_names(frames)])
        except UnfitError as error:
            return Run.lost(error.fault, str(error))
