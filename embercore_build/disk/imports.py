"""Keeps a library from importing parts of its own that we never reach."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class _Postponed(ModuleType):
    def __getattr__(self, attribute: str) -> Any:
        _withdraw(self)
        return getattr(importlib.import_module(self.__name__), attribute)


@contextmanager
def postponing(*names: str) -> Iterator[None]:
    """Whoever imports one of these modules meanwhile gets it when they first use it."""
    waiting = [_Postponed(name) for name in names if name not in sys.modules and find_spec(name)]
    sys.modules.update((module.__name__, module) for module in waiting)
    try:
        yield
    finally:
        for module in waiting:
            _withdraw(module)


def _withdraw(module: ModuleType) -> None:
    if sys.modules.get(module.__name__) is module:
        del sys.modules[module.__name__]
