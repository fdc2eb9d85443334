"""The sections that a page or a mail can have: lists in a draft's front matter, and the keys of their items."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec import Struct

from embercore_build.campaign.readers.strict_yaml import Data
from embercore_build.errors import suggest

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "")


class Section(Struct, frozen=True, kw_only=True):
    name: str
    # Every key of an item, in the order of reading. `points` is a list of texts, and each other key one text.
    keys: tuple[str, ...]
    required: tuple[str, ...]
    ask: str
    count: tuple[int, int]
    small: str
    small_count: tuple[int, int]
    # What a source must hold before a model may write this section, in a message's words.
    needs: str = ""

    def mistake(self, value: Data) -> str | None:
        """Why this value cannot be laid out as the section."""
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            wanted = " and ".join(f'"{key}:"' for key in self.required)
            return f'"{self.name}" should be a list whose items each start with "- " and have {wanted}.'
        items = enumerate((item for item in value if isinstance(item, dict)), 1)
        found = (f"Item {number} of {self.name} {said}" for number, item in items for said in self._faults(item))
        return next(found, None)

    def _faults(self, item: Mapping[str, Data]) -> Iterator[str]:
        for key, value in item.items():
            if key not in self.keys:
                yield f'has the unknown key "{key[:40]}".{suggest(key, self.keys)}'
            elif not all(isinstance(text, str) for text in (points_of(item) if key == "points" else [value])):
                yield f'has a list or a mapping in "{key}". Put quotes around a text that holds ": " or starts with [.'
            elif key == "featured" and str(value).strip().lower() not in _YES + _NO:
                yield 'should say "featured: true" or "featured: false".'
        for key in self.required:
            if not str(item.get(key, "")).strip():
                yield f'has no "{key}". Add it.'


def points_of(item: Mapping[str, Data]) -> list[Data]:
    """One point may stand without its list."""
    points = item.get("points") or []
    return points if isinstance(points, list) else [points]


def is_featured(item: Mapping[str, Data]) -> bool:
    return str(item.get("featured", "")).strip().lower() in _YES


_PICTURE = 'image is the path of a picture that the material gives for it, and alt what it shows; else both are ""'
_ALL = (
    Section(
        name="features",
        keys=("heading", "text", "image", "alt"),
        required=("heading", "text"),
        ask=f"three to six things that the reader gains. A heading is a claim, with a sentence or two. {_PICTURE}",
        count=(1, 8),
        small="3 benefits, each with a heading of 4 words and a text of one sentence",
        small_count=(3, 3),
    ),
    Section(
        name="steps",
        keys=("heading", "text", "image", "alt"),
        required=("heading", "text"),
        ask=f"what the reader does, in three or four steps with no numbers. A heading starts with a verb. {_PICTURE}",
        count=(1, 8),
        small="3 steps to get started, each with a heading of 3 words and a text of one sentence",
        small_count=(3, 3),
    ),
    Section(
        name="stats",
        keys=("figure", "label"),
        required=("figure", "label"),
        ask="up to four figures exactly as the material gives them, each with a few words on what it counts. "
        "[] if it gives none",
        count=(0, 4),
        small="numbers from the brief, each with what it counts",
        small_count=(0, 3),
        needs="figure",
    ),
    Section(
        name="testimonials",
        keys=("quote", "name", "role", "image"),
        required=("quote", "name"),
        ask="up to three quotations of customers from the material, word for word, untranslated and with no quotation "
        'marks. role and image are as the material gives them, or "". [] if it has none',
        count=(0, 6),
        small="what customers say in the brief, word for word, each with their name",
        small_count=(0, 2),
        needs="quotation with a name",
    ),
    Section(
        name="plans",
        keys=("name", "price", "period", "points", "cta_text", "cta_url", "featured"),
        required=("name", "price"),
        ask='the plans that the material prices, cheapest first. period is such as "a month", or "". points are three '
        'to five short lines on what it includes. cta_url is a link from the material, or "". featured is true for '
        "one at most. [] if the material has no price",
        count=(0, 4),
        small="the prices in the brief, each with a name, a period and 3 short points",
        small_count=(0, 3),
        needs="price",
    ),
)
SECTIONS = {section.name: section for section in _ALL}
# A page has questions without asking. They are named among the others to give them a place, or to add them to a mail.
QUESTIONS = Section(
    name="questions",
    keys=("question", "answer"),
    required=("question", "answer"),
    ask="three to five, each with its answer",
    count=(0, 12),
    small="2 customer questions, each with a short answer from the brief",
    small_count=(2, 2),
)
SECTION_NAMES = (*SECTIONS, QUESTIONS.name)


def order_of(fields: Mapping[str, Data]) -> list[str]:
    """A draft's sections are laid out in the order of its front matter."""
    return [name for name in fields if name in SECTION_NAMES]


def section_named(name: str) -> Section:
    return SECTIONS.get(name, QUESTIONS)
