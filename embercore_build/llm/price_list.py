"""The list of models that litellm ships, read without importing litellm."""

from __future__ import annotations

import functools
import importlib.util
import json
from pathlib import Path
from typing import Any


@functools.cache
def price_list() -> dict[str, Any]:
    package = importlib.util.find_spec("litellm")
    try:
        path = Path(package.origin or "" if package else "").with_name("model_prices_and_context_window_backup.json")
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}  # every price is then unknown, which caps refuse


def listed_providers() -> set[str]:
    return {
        provider
        for name, entry in price_list().items()
        for provider in (name.partition("/")[0] if "/" in name else None, entry.get("litellm_provider"))
        if provider
    }
