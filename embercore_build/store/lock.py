"""The OS lock that commands take before they write. It ends with the process, so it is never left behind."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from embercore_build import files
from embercore_build.campaign.location import Location

_POLL_SECONDS = 0.05


def local_folder(location: Location) -> Path:
    """.embercore/, made if need be. It ignores itself in git."""
    folder = location.local()
    if not (folder / ".gitignore").is_file() or not (folder / ".gitignore").stat().st_size:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise files.cannot_write(error, location.shown(folder)) from error
    return folder


@contextmanager
def locked(location: Location, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    path = local_folder(location) / "lock"
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise files.cannot_write(error, location.shown(path)) from error
    try:
        if not _try_lock(descriptor):
            on_wait()
            while not _try_lock(descriptor):
                time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


# Not the filelock package: it imports asyncio, which would slow every command down by more than this file is worth.
def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
