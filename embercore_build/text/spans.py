"""Changes parts of a text, given as (start, end) offsets in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable

Spans = Iterable[tuple[int, int]]


def replaced(text: str, spans: Spans, replace: Callable[[str], str]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], replace(text[start:end])]
        position = end
    return "".join([*parts, text[position:]])


def blanked(text: str, spans: Spans, filler: str = " ") -> str:
    """Every other character keeps its offset and its line."""
    return replaced(text, spans, lambda part: "\n".join(filler * len(line) for line in part.split("\n")))


def removed(text: str, spans: Spans) -> str:
    return replaced(text, spans, lambda _: "")
