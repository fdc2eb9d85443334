"""What comes back from a reviewer, whichever kind of file it came in."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, field

from embercore_build.errors import EmbercoreError
from embercore_build.text.patterns import lazy_regex

Verdict = Literal["approved", "rejected", ""]

_YES = lazy_regex(r"""["'“”„‘’\s]*+approved?["'“”‘’.!\s]*+""", re.IGNORECASE)
_NO = lazy_regex(r"""["'“”„‘’\s]*+reject(?:ed)?\b["'“”‘’.!:,;\s–—-]*+""", re.IGNORECASE)
_CONDITION = lazy_regex(
    r"\b(?:if|unless|provid(?:ed|ing)|subject to|as long as|condition\w*|assuming|pending|once|until|but|except|"
    r"apart from|other than|however|not|don['’]t|wait|hold|wenn|falls|sofern|aber|außer|vorbehaltlich|nicht|"
    r"si|sauf|mais|sous réserve|pero|salvo)\b",
    re.IGNORECASE,
)


class Proposal(NamedTuple):
    """A reviewer wrote something else where a fact stood."""

    fact: str
    value: str
    proposed: str

    def __str__(self) -> str:
        return f'Proposes to change the fact "{self.fact}" from “{self.value}” to “{self.proposed}”.'


class Edit(Struct, frozen=True):
    """A reviewer's changes to one draft."""

    step: str
    # The draft's content hash and its facts, as they were sent.
    content: str
    values: Mapping[str, str]
    # From a draft to their version of it. None if their changes have no place in that draft.
    applied_to: Callable[[str], str | None]
    # The changes in words.
    said: tuple[str, ...]
    # For a translation: the hash of the source that it was made from, and whether it has gaps.
    source: str = ""
    is_partial: bool = False


class Answer(Struct):
    """All that a reviewer said about one step. `content` is its hash as it was sent, or the start of that."""

    step: str
    content: str
    verdict: Verdict = ""
    by: str = ""
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    # Why a yes would not count.
    doubts: list[str] = field(default_factory=list)


class Returned(Struct):
    # The campaign's code, if the file has one.
    campaign: str
    answers: list[Answer]
    # Words that are about no text in particular.
    remarks: list[str] = field(default_factory=list)


def verdict_of(typed: str) -> tuple[Verdict, str]:
    """And the words beside it. A yes is the one word alone."""
    if _YES.fullmatch(typed):
        return "approved", ""
    no = _NO.match(typed)
    return ("rejected", typed[no.end() :].strip()) if no else ("", typed.strip())


def sounds_conditional(words: str) -> bool:
    """For words around the decisions. A false alarm costs one command, and a miss would ship."""
    return bool(_CONDITION.search(words))


def unreadable(message: str, file: str, code: str = "unreadable-file") -> EmbercoreError:
    return EmbercoreError.at(code, f"{message} Nothing was changed.", file)
