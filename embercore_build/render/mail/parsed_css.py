"""What cssutils made of each piece of CSS, from one build to the next.

Importing it and parsing one email's styles take a fifth of a short build, and an edit to a draft changes no style.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
from jinja2 import FileSystemBytecodeCache

from embercore_build.disk import resources
from embercore_build.text.plain import digest

T = TypeVar("T")
_MOST_BYTES = 500_000


def _file() -> Path:
    """Beside our compiled templates, in the temporary folder that Jinja makes for this user alone."""
    return Path(FileSystemBytecodeCache().directory, "embercore-css.json")


class ParsedCss:
    def __init__(self) -> None:
        self._results: dict[str, msgspec.Raw] = {}
        self._is_saved = True
        with suppress(OSError, RuntimeError, ValueError):
            self._results = msgspec.json.decode(_file().read_bytes(), type=dict[str, msgspec.Raw])

    def once(self, given: object, kind: Any, parse: Callable[[], T]) -> T:
        """`kind` is the type of what `parse` gives."""
        key = digest(repr((resources.installation(), given)))
        with suppress(KeyError, ValueError):
            return cast(T, msgspec.json.decode(self._results[key], type=kind))
        parsed = parse()
        self._results[key], self._is_saved = msgspec.Raw(msgspec.json.encode(parsed)), False
        return parsed

    def save(self) -> None:
        if self._is_saved:
            return
        self._is_saved = True
        size = sum(len(key) + len(result) for key, result in self._results.items())
        while size > _MOST_BYTES:
            oldest = next(iter(self._results))
            size -= len(oldest) + len(self._results.pop(oldest))
        with suppress(OSError, RuntimeError):
            temporary = _file().with_suffix(f".{os.getpid()}")
            try:
                temporary.write_bytes(msgspec.json.encode(self._results))
                temporary.replace(_file())
            finally:
                temporary.unlink(missing_ok=True)
