"""What the checks last found in each draft on this machine. Losing it costs only the time to check again."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from embercore_build import limits
from embercore_build.campaign.location import Location
from embercore_build.disk import files, resources
from embercore_build.errors import EmbercoreError, Finding
from embercore_build.store.lock import local_folder
from embercore_build.text.plain import digest

_FILE = "checked.json"


class Found(msgspec.Struct, frozen=True, array_like=True):
    findings: tuple[Finding, ...] = ()
    metadata: dict[str, Any] = {}


class Checked:
    """Results go by the hash of all that they depend on: the installed code, `shared`, and what one check is given."""

    def __init__(self, location: Location, shared: object) -> None:
        self._location, self._shared = location, digest(repr((resources.installation(), shared)))
        self._earlier: dict[str, Found] = {}
        self._used: dict[str, Found] = {}
        with suppress(msgspec.MsgspecError, ValueError, EmbercoreError):
            data = files.read_bytes(location.local(_FILE), _FILE, limits.RECORD_BYTES)
            self._earlier = msgspec.json.decode(data or b"", type=dict[str, Found])

    def once(self, given: object, check: Callable[[], Found]) -> Found:
        key = digest(repr((self._shared, given)))
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else check()
        return self._used[key]

    def save(self) -> None:
        if self._used.keys() - self._earlier.keys():
            with suppress(EmbercoreError, files.ChangedMeanwhile, UnicodeError):
                files.overwrite(local_folder(self._location) / _FILE, msgspec.json.encode(self._used), _FILE)
