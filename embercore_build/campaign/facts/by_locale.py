"""Which of a fact's values a locale takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from embercore_build.campaign.plan.format import LOCALE_PATTERN


def are_locales(keys: Iterable[str]) -> bool:
    return all(key.casefold() == "default" or re.fullmatch(LOCALE_PATTERN, key) for key in keys)


def value_for(value: str | Mapping[str, str], locale: str | None) -> str | None:
    if isinstance(value, str):
        return value
    by_locale = {key.casefold().replace("_", "-"): text for key, text in value.items()}
    if locale is None:
        return by_locale.get("default", next(iter(by_locale.values()), None))
    wanted = locale.casefold().replace("_", "-")
    regional = [key for key in by_locale if key.startswith(f"{wanted}-")]
    candidates = (wanted, wanted.partition("-")[0], *(regional if len(regional) == 1 else ()), "default")
    return next((by_locale[key] for key in candidates if key in by_locale), None)
