"""What the expressions for dates and for prices share. They are parsed, and never run as code."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection

from embercore_build.text.patterns import lazy_regex
from embercore_build.text.placeholders import NAME

_NAME = lazy_regex(NAME)
_AS_PLACEHOLDER = lazy_regex(r"\$\{\s*([^{}]*?)(?:\.iso)?\s*\}")
_MARKS = str.maketrans("−–—‑×÷", "----*/")
_LONGEST = 200


class BadExpression(Exception):
    """Its text is the end of a sentence, and says what to try."""


def cleaned(text: str) -> str:
    """With plain spaces and signs, and with `launch` for `${launch}`."""
    if len(text) > _LONGEST:
        raise BadExpression(f"it is over the limit of {_LONGEST} characters. Shorten it.")
    return " ".join(_AS_PLACEHOLDER.sub(r"\1", unicodedata.normalize("NFKC", text)).translate(_MARKS).split())


def name_at(text: str, position: int, known: Collection[str]) -> str | None:
    """The longest known name that starts here. Names can hold "-", so `launch-7d` has to be tried both ways."""
    found = _NAME.match(text, position)
    name = found[0] if found else ""
    while name and name not in known:
        name = name.rpartition("-")[0]
    return name or None
