"""A folder of images, and the steps that the public sets' layouts share."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from dbcli.errors import UserError
from dbcli.ingest.layouts import refuse_unmatched
from dbcli.ingest.naming import Name
from dbcli.ingest.pairing import Pairing
from dbcli.manifests.data import DataOptions
from dbcli.messages import listing
from dbcli.textfiles import read_text

Side = Iterable[tuple[Name, PurePosixPath]]


@dataclass(frozen=True)
class Download:
    dataset: str
    root: Path
    options: DataOptions
    files: list[PurePosixPath]

    def matching(self, pattern: str) -> list[tuple[re.Match[str], PurePosixPath]]:
        """The files whose path ends so, before its suffix. The root's own name counts too."""
        ending = re.compile(rf"(?i)(?:^|/)(?:{pattern})\.\w+$")
        searched = ((ending.search(f"{self.root.name}/{file}"), file) for file in self.files)
        return [(match, file) for match, file in searched if match]

    def split(self, present: Collection[str], default: str = "test") -> str:
        """The split that the user asks for, else the one that the root is, else `default`."""
        is_split = len(present) == 1 and self.root.name.lower().startswith((*present, "our485"))
        wanted = (self.options.split or (min(present) if is_split else default)).lower()
        if wanted not in present:
            raise UserError(
                f"{self.root} has no pairs of the {wanted} split; download them, or add "
                f"--data-option {self.dataset}.split={min(present)}."
            )
        return wanted

    def listed(self, path: Path, blurred: Side) -> list[tuple[Name, PurePosixPath]]:
        """The blurred images that a file lists. Its paths may start above or below the root."""
        lines = read_text(path).replace("\\", "/").lower().splitlines()
        words = (re.findall(r'[^\s,;"]+', x) for x in lines if not x.lstrip().startswith("#"))
        entries = {word for line in words for word in line}
        endings = {e.split("/", i)[-1] for e in entries for i in range(min(e.count("/"), 50) + 1)}
        kept = []
        for name, file in blurred:
            relative = str(file).lower()
            if relative in endings or any(
                relative.split("/", i)[-1] in entries for i in range(len(file.parts))
            ):
                kept.append((name, file))
        if not kept:
            raise UserError(f"{path} names none of the blurred images in {self.root}; check it.")
        return kept

    def pairing(
        self, layout: str, details: Mapping[str, str], blurred: Side, sharp: Side, *,
        independent: bool = False, spare_references: bool = False,
    ) -> Pairing:  # fmt: skip
        """Matches the sides by name. A name's folders are its group."""
        if self.options.list_file:
            blurred = self.listed(Path(self.options.list_file), blurred)
        blur, references = _by_name(blurred), _by_name(sharp)
        if spare_references or self.options.list_file:
            references = {name: files for name, files in references.items() if name in blur}
        refuse_unmatched(self.dataset, self.root, blur, references, spare_references=False)
        files = {name: (blur[name][0], references[name][0]) for name in blur}
        grouping = {name: (name.stem, name.stem) for name in files} if independent else None
        return Pairing(self.root, files, dict(details), layout, grouping)

    def refuse_folders(self, layout: str, *keys: str) -> None:
        if given := self.options.model_dump(include=set(keys), exclude_none=True):
            raise UserError(
                f"{self.root} is laid out as {layout}, which takes no {listing(given)}; remove it."
            )


def _by_name(side: Side) -> dict[Name, list[PurePosixPath]]:
    files = defaultdict(list)
    for name, file in side:
        files[name].append(file)
    return dict(files)
