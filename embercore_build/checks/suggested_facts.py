"""The prices, dates and links that a brief spells out, and that would be safer as facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from embercore_build.text.figures import find_figures
from embercore_build.text.links import find_links
from embercore_build.text.prose import URL, trimmed

_NAMES = {"price": "price", "percentage": "percentage", "date": "date", "link": "url"}
_FILE_NAME = re.compile(r"[^/]*\.(?:md|py|sh|rs|zip)")
_MOST_SUGGESTIONS = 30


def suggested_facts(prose: str, facts: Mapping[str, str]) -> dict[str, str]:
    """Values as typed, under names that no fact has yet."""
    suggested: dict[str, str] = {}
    for kind, value in dict.fromkeys(_values(prose)):
        if len(suggested) == _MOST_SUGGESTIONS:
            break
        if value not in facts.values():
            name, count = _NAMES[kind], 1
            while name in facts or name in suggested:
                count += 1
                name = f"{_NAMES[kind]}_{count}"
            suggested[name] = value
    return suggested


def links_in(prose: str) -> list[str]:
    return list(dict.fromkeys(value for kind, value in _values(prose) if kind == "link"))


def _values(prose: str) -> Iterator[tuple[str, str]]:
    # A date inside an address is part of the address.
    bare = URL.sub(lambda found: " " * len(found[0]), prose)
    for figure in find_figures(bare):
        yield figure.kind, " ".join(bare[figure.start : figure.end].split())
    for found in URL.finditer(prose):
        yield "link", trimmed(found[0])
    for start, end in find_links(bare):
        if bare[start:end].islower() and not _FILE_NAME.fullmatch(bare, start, end):
            yield "link", bare[start:end]
