"""Comments in what people write for a model. They are private."""

from __future__ import annotations

import re
from collections.abc import Iterator

from embercore_build.errors import CampaignError
from embercore_build.text.patterns import lazy_regex
from embercore_build.text.plain import line_of

_GAP = "\0"
# Word processors turn "--" into a dash. The writer still meant the note to be private.
_COMMENT_START = lazy_regex(r"<!(?:--|-?[–—])")
_COMMENT_END = lazy_regex(r"-->")
_DASHED_END = lazy_regex(r"(?:--|[–—]-?)>")


def comments_of(text: str, file: str) -> Iterator[tuple[int, int]]:
    end = 0
    while opening := _COMMENT_START.search(text, end):
        closing = (_COMMENT_END if opening[0] == "<!--" else _DASHED_END).search(text, opening.start() + 2)
        if closing is None:
            message = 'This comment never ends, so there is no telling what is private. Close it with "-->".'
            raise CampaignError.at("unclosed-comment", message, file, line_of(text, opening.start()))
        end = closing.end()
        yield opening.start(), end


def without_comments(text: str, file: str) -> str:
    """The text as if its HTML comments had never been typed."""
    parts, position = [], 0
    for start, end in comments_of(text, file):
        before = text[position:start]
        # The space before a comment goes with it, unless it is all that keeps two words apart.
        parts += [before if text[end : end + 1].isalnum() else before.rstrip(" \t"), _GAP]
        position = end
    lines = "".join([*parts, text[position:]]).split("\n")
    kept = (
        (line.lstrip(_GAP + " ") if line.startswith(_GAP) else line).replace(_GAP, "").rstrip()
        for line in lines
        if _GAP not in line or line.strip(_GAP + " \t")
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
