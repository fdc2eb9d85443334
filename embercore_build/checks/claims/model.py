"""A claim, the sources that can back it, and a judge's verdict on it."""

from __future__ import annotations

from typing import Literal, NamedTuple, NotRequired, TypedDict

from msgspec import Struct


class Source(NamedTuple):
    """Something that a person wrote."""

    text: str
    # The files that it may come from, the likeliest first, and the line from which to look in that one.
    files: tuple[str, ...] = ()
    line: int = 1


class Support(NamedTuple):
    """The words that back a claim. `line` is None where the file has them in another form, as a Word file does."""

    quote: str
    file: str
    line: int | None
    # The page of a PDF, or the cell of an Excel file.
    within: str = ""

    @property
    def place(self) -> str:
        if self.within:
            return f"{self.file}, {self.within}"
        return f"{self.file}:{self.line}" if self.line else self.file


class Claim(Struct, frozen=True):
    """A sentence or a figure, as a reader sees it. `line` is the draft's."""

    text: str
    line: int
    state: Literal["supported", "unsupported", "unchecked"]
    supports: tuple[Support, ...] = ()


class Verdict(TypedDict):
    """What a judge made of one sentence, as a record keeps it."""

    sentence: str
    verdict: Literal["supported", "unsupported", "no-claim"]
    quotes: NotRequired[list[str]]
    judge: str
    # The hash of the sources that it rests on. It is void once that is another.
    basis: NotRequired[str]
