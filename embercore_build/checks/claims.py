"""Warns of a price, percentage, date, link or quotation that nothing written by a person backs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from urllib.parse import unquote

from embercore_build.checks.passages import Copy, Passage
from embercore_build.errors import Detail, Finding
from embercore_build.text.figures import Meaning, amount, find_figures
from embercore_build.text.links import find_links
from embercore_build.text.phrases import excerpt, fold
from embercore_build.text.placeholders import fill
from embercore_build.text.prose import GAP, URL, trimmed
from embercore_build.text.quotations import find_quotations

_EMAIL = re.compile(r"(?<![A-Za-z0-9_.+@-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++")
_MAY_HOLD_DOMAIN = re.compile(r"\.[a-z]{2}")
# README.md, setup.py and Socket.io are domains too, but a reader does not take them for links.
_PLAINLY_A_LINK = re.compile(
    r"[a-z0-9.-]+\.(?:com|org|net|io|co|app|dev|ai|shop|de|fr|jp|uk|eu|es|nl|ch|at|ca|au)|[a-z0-9.-]+/.+"
)
_TRACKING = re.compile(r"(?<=[?&])utm_\w++=[^&]*+&?")
# The campaign's own files. The deliverable warns of one that is missing.
_ASSETS = ("assets/", "../assets/", "../../assets/")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@lru_cache(maxsize=1024)
def _address(link: str) -> str:
    """A link without what does not change where it leads."""
    link = re.sub(r"\A(?:https?://|mailto:)?(?:www\.)?", "", link.partition("#")[0], flags=re.IGNORECASE)
    path, _, query = _TRACKING.sub("", link).rstrip("?&").partition("?")
    host, slash, rest = path.rstrip("/").partition("/")
    return unquote(host.lower() + slash + rest) + (f"?{query}" if query and "@" not in host else "")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))


class _Source:
    """What one text backs. Each part is worked out when a claim first needs it."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def figures(self) -> set[Meaning]:
        meanings = {meaning for figure in find_figures(self.text, generous=True) for meaning in figure.meanings}
        for meaning in list(meanings):
            if len(meaning) == 4:
                _, year, month, day = meaning
                meanings |= {("date", year, month, 0), ("any year", 0, month, day), ("any year", 0, month, 0)}
        # A fact or an input that is only a number may be a price or a percentage.
        if (number := amount(self.text.strip())) is not None:
            meanings.add(("", number))
        return meanings | {("date", int(year), 0, 0) for year in _YEAR.findall(self.text)}

    @cached_property
    def addresses(self) -> set[str]:
        links = [self.text[start:end] for start, end in find_links(self.text)] + _EMAIL.findall(self.text)
        full = {_address(link) for link in [*links, *map(trimmed, URL.findall(self.text))]}
        pages = {address.partition("?")[0] for address in full}
        return full | pages | {page.partition("/")[0].rpartition("@")[2] for page in pages}

    @cached_property
    def letters(self) -> str:
        return _letters(self.text)


_source = lru_cache(maxsize=2048)(_Source)


class Evidence:
    def __init__(self, copy: Copy) -> None:
        self._copy = copy

    @cached_property
    def _sources(self) -> list[_Source]:
        standard = self._copy.standard
        rules, constraints = standard.rules, standard.constraints
        written = [
            *standard.sources,
            *constraints.keywords,
            constraints.cta_text or "",
            rules.voice,
            *(text for texts in rules.required.values() for text in texts),
            *rules.spellings,
            *rules.never_translate,
        ]
        # A former value has a finding of its own.
        if "former-fact" not in standard.ignore:
            written += [old for olds in standard.former_facts.values() for old in olds]
        values = self._copy.values
        return [_source(text) for text in [*values.values(), *(fill(text, values) for text in written)] if text]

    @property
    def texts(self) -> list[str]:
        return [source.text for source in self._sources]

    def _has(self, meaning: Meaning) -> bool:
        return any(meaning in source.figures for source in self._sources)

    def backs_figure(self, meaning: Meaning) -> bool:
        if self._has(meaning):
            return True
        if len(meaning) == 2:
            return self._has(("", meaning[1]))
        _, year, month, day = meaning
        if not year:
            return self._has(("any year", 0, month, day))
        return self._has(("date", 0, month, day)) and self._has(("date", year, 0, 0))

    def backs_link(self, link: str) -> bool:
        address = _address(link)
        if any(address in source.addresses or link == source.text.strip() for source in self._sources):
            return True
        if link.startswith("tel:"):
            return self._says(link.removeprefix("tel:"))
        # A relative link has no form by which to spot it in a source.
        return not any(find_links(link)) and any(link in source.text for source in self._sources)

    def backs_quotation(self, words: str) -> bool:
        # A writer may leave words out, and add some in brackets.
        return all(self._says(part) for part in re.split(rf"\.\.\.|…|{GAP}|\[[^\[\]]*+\]", words))

    def _says(self, words: str) -> bool:
        letters = _letters(words)
        return any(letters in source.letters for source in self._sources) or not letters


def unsourced_claims(copy: Copy) -> Iterator[Finding]:
    evidence = Evidence(copy)
    for passage in copy.sent + copy.of("variants"):
        for kind, text, line in _unsourced(passage, evidence):
            message = (
                f'The {kind} "{excerpt(text, 80)}" in {passage.name} is not in the brief, facts, inputs or context. '
                "Remove it or use one that is; if it is right, add it to the brief."
            )
            is_grave = kind == "quotation" and "sourced-quotations" in copy.type.traits
            detail = Detail(field=passage.path, subject=text)
            yield copy.finding("error" if is_grave else "warning", f"unsourced-{kind}", message, line, detail)


def _unsourced(passage: Passage, evidence: Evidence) -> Iterator[tuple[str, str, int]]:
    prose = passage.prose
    for figure in find_figures(prose):
        if not any(map(evidence.backs_figure, figure.meanings)):
            yield figure.kind, prose[figure.start : figure.end], passage.line_at(prose, figure.start)
    for link, line in _links(passage):
        if not evidence.backs_link(link):
            yield "link", link, line
    for words, offset in find_quotations(prose):
        if not evidence.backs_quotation(words):
            yield "quotation", words, passage.line_at(prose, offset)


def _links(passage: Passage) -> Iterator[tuple[str, int]]:
    for target, breaks in passage.links:
        if target.startswith(_ASSETS) or (passage.path.endswith(".image") and "://" not in target):
            continue
        # The sender fills in a merge tag, and an unknown placeholder has its own finding.
        if GAP not in target and "${" not in target and re.match(r"[^#]*?[./:]", target):
            yield target, passage.line(breaks)
    prose = passage.prose
    if _MAY_HOLD_DOMAIN.search(prose):
        for start, end in find_links(prose):
            if _PLAINLY_A_LINK.fullmatch(prose, start, end):
                yield prose[start:end], passage.line_at(prose, start)
        for address in _EMAIL.finditer(prose) if "@" in prose else ():
            yield address[0], passage.line_at(prose, address.start())
