"""Tells a command whether anybody else has changed the files that it looked at."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from embercore_build.disk.observing import Observed, observing

# How far a file's times can lag behind the clock: a tick, or two seconds where they are kept in whole seconds.
TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000


class _Signature(NamedTuple):
    """Programs can set the first three, but not the last."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int

    def is_older_than(self, moment_ns: int) -> bool:
        return self.changed_ns < moment_ns - (TICK_NS if self.changed_ns % 1_000_000_000 else _COARSE_TICK_NS)


def _signature(path: str) -> _Signature | None:
    try:
        info = os.stat(path)
    except OSError:
        return None
    return _Signature(info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)


class Unchanged:
    def __init__(self) -> None:
        """What was saved within the last tick counts as saved while it was being read."""
        self._seen, self._checked_ns = Observed(), time.time_ns()
        self._signatures: dict[str, _Signature | None] = {}

    @contextmanager
    def following(self) -> Iterator[None]:
        """What is read in this block must stay as it is, and what is written is the command's own change."""
        with observing() as more:
            yield
        self._seen.update(more)
        self._seen.found |= more.found
        self._seen.written |= more.written
        self._seen.listed = more.listed | self._seen.listed
        self._seen.last_write_ns = more.last_write_ns

    def holds(self) -> bool:
        """One look at each file's signature. Never true on Windows, which keeps no time of change."""
        now_ns, signatures = time.time_ns(), {path: _signature(path) for path in self._seen}
        in_doubt = [path for path, signature in signatures.items() if self._may_have_changed(path, signature)]
        if os.name != "posix" or not self._seen.explains(in_doubt):
            return False
        self._checked_ns, self._signatures = now_ns, signatures
        return True

    def for_later(self) -> Mapping[str, tuple[int, ...] | None] | None:
        """Signatures that any later change will alter. None unless all holds."""
        # Until the clock has moved on, an edit could leave a file that we wrote with the very same times.
        time.sleep(min(max(self._seen.last_write_ns + TICK_NS - time.time_ns(), 0), TICK_NS) / 1e9)
        is_settled = self.holds() and all(s.is_older_than(self._checked_ns) for s in self._signatures.values() if s)
        return self._signatures if is_settled else None

    def _may_have_changed(self, path: str, signature: _Signature | None) -> bool:
        if signature != self._signatures.get(path, signature):
            return True
        return not signature.is_older_than(self._checked_ns) if signature else path in self._seen.found
