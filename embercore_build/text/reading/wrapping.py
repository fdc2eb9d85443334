"""Tells the line breaks that an editor made, which are ragged on a phone, from those that a writer meant."""

from __future__ import annotations

from itertools import pairwise

from embercore_build.text.patterns import lazy_regex

_WIDTHS = range(55, 126)
# A fact's value is seldom as long as its placeholder was when the line was wrapped.
_SLACK = 14
_ENDS_A_SENTENCE = lazy_regex(r"""[.!?…:؟][*_"'”’»)\]\\]{0,4}$""")
_STANDS_ALONE = lazy_regex(r"""[*_]{0,2}(?:P\.? ?P?\.?S\b|\w+(?: \w+)?[*_]{0,2}:[*_]{0,2} )|[^\w$€£"'“„«(\[`*]|\d+\\""")
_TARGET = lazy_regex(r"\]\([^()]*+\)")


def flowing(lines: list[str], *, only_if_plain: bool = False) -> list[bool]:
    """For each break between a paragraph's lines, whether it stands for a space."""
    lines = [line.strip() for line in lines]
    pairs = list(pairwise(lines))
    width = max(map(len, lines))
    if max(map(len, lines[:-1]), default=0) < _WIDTHS.start:
        return [False] * len(pairs)
    # A link makes a line longer than the editor's width, and the line before it shorter.
    is_long = [len(a) in _WIDTHS or "](" in a + b for a, b in pairs]
    if all(is_long) and any(map(_goes_on, lines[1:])):
        return [True] * len(pairs)
    if only_if_plain:
        return [False] * len(pairs)
    width = min(width, max(len(_TARGET.sub("", line)) for line in lines))
    may_flow = [not _STANDS_ALONE.match(b) for _, b in pairs]
    is_full = [
        long and may and len(a) + len(b.partition(" ")[0]) + _SLACK > width
        for long, may, (a, b) in zip(is_long, may_flow, pairs, strict=True)
    ]
    cuts_a_sentence = any(full and not _ENDS_A_SENTENCE.search(a) for full, (a, _) in zip(is_full, pairs, strict=True))
    if not (cuts_a_sentence or (len(pairs) > 1 and all(is_full))):
        return [False] * len(pairs)
    # What follows the last sentence is a sign-off, and lines with no sentence at all are a list.
    ends = [
        i for i, line in enumerate(lines) if _ENDS_A_SENTENCE.search(line) or (i and is_full[i - 1] and _goes_on(line))
    ]
    return [may and index < max(ends, default=0) for index, may in enumerate(may_flow)]


def _goes_on(line: str) -> bool:
    return line[:1].islower() and not line.startswith(("http", "www."))
