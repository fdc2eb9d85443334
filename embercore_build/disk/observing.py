"""Notes what a command looked at and wrote, so that it can later be told whether any of that has changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Observed(set[str]):
    """Every path that was read, listed or looked for."""

    def __init__(self) -> None:
        super().__init__()
        # Those that were there, and what each folder held when it was first listed.
        self.found: set[str] = set()
        self.listed: dict[str, set[str]] = {}
        # The hash of what was last written to a path, or None if it was removed.
        self.written: dict[str, int | None] = {}
        self.last_write_ns = 0

    def explains(self, changed: Iterable[str]) -> bool:
        """Whether these paths differ from what was seen only by the command's own writes."""
        own = {*self.written, *_folders_above(self.written)}
        try:
            return all(path in own and self._is_as_left(path, own) for path in changed)
        except OSError:
            return False

    def _is_as_left(self, path: str, own: set[str]) -> bool:
        if path in self.written:
            return self.written[path] == (hash(Path(path).read_bytes()) if os.path.lexists(path) else None)
        if path not in self.listed:
            return True
        now = os.listdir(path) if os.path.isdir(path) else ()
        return all(os.path.join(path, name) in own for name in self.listed[path].symmetric_difference(now))


def _folders_above(paths: Iterable[str]) -> Iterator[str]:
    for folder in set(map(os.path.dirname, paths)):
        yield from map(str, (folder, *Path(folder).parents))


_observers: list[Observed] = []


@contextmanager
def observing() -> Iterator[Observed]:
    """On any thread."""
    seen = Observed()
    _observers.append(seen)
    try:
        yield seen
    finally:
        _observers[:] = [other for other in _observers if other is not seen]


def observe(path: Path | str, is_there: bool | None = None) -> None:
    path = os.fspath(path)
    for seen in _observers:
        seen.add(path)
        if is_there or (is_there is None and os.path.lexists(path)):
            seen.found.add(path)


def note_listing(folder: Path | str, names: Iterable[str]) -> None:
    for seen in _observers:
        seen.listed.setdefault(os.fspath(folder), set(names))


def note_write(path: Path, data: bytes | None) -> None:
    observe(path, data is not None)
    for seen in _observers:
        seen.written[os.fspath(path)] = None if data is None else hash(data)
        seen.last_write_ns = time.time_ns()
