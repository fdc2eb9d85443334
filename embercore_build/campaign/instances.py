"""The instances that a `for_each` matrix, CSV file or glob stands for. They are keyed by value, never by position."""

from __future__ import annotations

import fnmatch
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from embercore_build import files, limits
from embercore_build.campaign import names, spreadsheet
from embercore_build.campaign.brief import without_comments
from embercore_build.campaign.inputs import read_named_file
from embercore_build.campaign.location import Location
from embercore_build.campaign.plan import Step, key_line
from embercore_build.errors import CampaignError, EmbercoreError, suggest

_GLOB = re.compile(r"[*?\[]")
_HEADING = re.compile(r"#+(?: .*)?|[-*]")


@dataclass(frozen=True)
class Instance:
    key: str
    values: Mapping[str, str]
    # Where it is written down, for messages.
    file: str
    line: int | None = None


class InstanceReader:
    def __init__(self, location: Location, step_names: list[str]) -> None:
        self._location = location
        self._step_names = step_names
        self.notes: list[str] = []

    def read(self, step: Step, used_names: frozenset[str]) -> dict[str, Mapping[str, str]]:
        """Each instance's values by its key, in the order of the keys."""
        source = step.for_each
        if isinstance(source, Mapping):
            instances = self._matrix(step, source)
        elif source and _GLOB.search(source):
            instances = self._files(step, source)
        elif source and source.casefold().endswith((".csv", ".tsv", ".txt")):
            instances = self._rows(step, source, used_names)
        else:
            advice = suggest(source or "", self._step_names, list_up_to=0)
            message = f'for_each "{source}" is no step, no .csv file and no glob such as editions/*.md.{advice}'
            raise self._mistake(step, message)
        by_key: dict[str, Instance] = {}
        for instance in instances:
            key = names.slug(instance.key)
            if problem := names.why_not_a_name(instance.key):
                message = f'"{instance.key[:80]}" cannot name an instance of "{step.name}": {problem}. Change it.'
                raise CampaignError.at("bad-name", message, instance.file, instance.line)
            if twin := by_key.get(key):
                place = f"{twin.file}:{twin.line}" if twin.line else twin.file
                message = f'Two instances of "{step.name}" would be named "{key}" (see also {place}). Make them differ.'
                raise CampaignError.at("duplicate-name", message, instance.file, instance.line)
            by_key[key] = instance
        return {key: by_key[key].values for key in sorted(by_key)}

    def _place(self, step: Step) -> tuple[str, int | None]:
        return self._location.plan_file.name, key_line(step, "for_each")

    def _mistake(self, step: Step, message: str, code: str = "bad-for-each") -> EmbercoreError:
        return CampaignError.at(code, message, *self._place(step))

    def _refuse_too_many(self, step: Step, count: int) -> None:
        if count > limits.INSTANCES:
            message = f'"{step.name}" has more than the limit of {limits.INSTANCES:,} instances. Split it up.'
            raise self._mistake(step, message, "too-large")

    def _matrix(self, step: Step, lists: Mapping[str, tuple[str, ...]]) -> Iterator[Instance]:
        if not lists or not all(lists.values()):
            raise self._mistake(step, 'Each list of for_each needs a value, such as "segment: [founders, leads]".')
        self._refuse_too_many(step, math.prod(map(len, lists.values())))
        for values in itertools.product(*lists.values()):
            yield Instance("-".join(values), dict(zip(lists, values, strict=True)), *self._place(step))

    def _rows(self, step: Step, name: str, used_names: frozenset[str]) -> Iterator[Instance]:
        text = read_named_file(self._location, name, *self._place(step))
        table = spreadsheet.read_table(text, name, frozenset(map(spreadsheet.column_name, used_names)))
        self._refuse_too_many(step, len(table))
        if not table:
            self.notes.append(f'{name} has no rows, so "{step.name}" has nothing to do.')
        for line, cells in table:
            column, key = next(iter(cells.items()))
            if not key:
                message = f'This row has nothing under "{column}", and the first column names its files. Fill it in.'
                raise CampaignError.at("bad-csv", message, name, line)
            yield Instance(key, cells, name, line)

    def _files(self, step: Step, pattern: str) -> Iterator[Instance]:
        found = self._matching(pattern, *self._place(step))
        self._refuse_too_many(step, len(found))
        if not found:
            self.notes.append(f'No file matches {pattern}, so "{step.name}" has nothing to do.')
        for name in found:
            text = without_comments(read_named_file(self._location, name, *self._place(step)), name)
            if all(not line or _HEADING.fullmatch(line) for line in text.split("\n")):
                self.notes.append(f"Skipped {name}: it is empty.")
            else:
                yield Instance(PurePosixPath(name).stem, {"item": text}, name)

    def _matching(self, pattern: str, file: str, line: int | None) -> list[str]:
        """The files that a glob matches, by name from the campaign's folder. Hidden ones never match."""
        location = self._location
        found = [""]
        parts = pattern.replace("\\", "/").split("/")
        location.boundary.resolve(location.folder, _GLOB.split(pattern)[0].rpartition("/")[0] or ".", file, line)
        for index, part in enumerate(parts):
            if not _GLOB.search(part):
                found = [f"{prefix}{part}/" for prefix in found]
                continue
            folders = {
                prefix: location.boundary.resolve(location.folder, prefix or ".", file, line) for prefix in found
            }
            if part == "**":
                if index < len(parts) - 2:
                    message = f'In "{pattern}", only a file name can follow "**", as in editions/**/*.md.'
                    raise CampaignError.at("bad-glob", message, file, line)
                leaf = parts[-1] if index < len(parts) - 1 else "*"
                below = (name for prefix, folder in folders.items() for name in files.walk(folder, prefix))
                return sorted(name for name in below if fnmatch.fnmatchcase(name.rpartition("/")[2], leaf))
            found = [
                f"{prefix}{entry.name}/"
                for prefix, folder in folders.items()
                for entry in files.list_folder(folder)
                if not entry.name.startswith(".") and fnmatch.fnmatchcase(entry.name.casefold(), part.casefold())
            ]
        return [name[:-1] for name in found if files.is_file(location.folder / name)]
