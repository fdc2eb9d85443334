"""brief.md: prose for the model, facts for the deliverables, and private comments for nobody."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from yaml.nodes import MappingNode

from embercore_build.campaign import placeholders, strict_yaml
from embercore_build.campaign.draft import split_front_matter
from embercore_build.campaign.plan_format import LOCALE, LOCALE_PATTERN
from embercore_build.campaign.shapes import Either, Fields, MapOf, Text
from embercore_build.campaign.strict_yaml import Document
from embercore_build.errors import CampaignError, Finding
from embercore_build.files import line_of

FILE = "brief.md"
_FACTS = MapOf(Either(MapOf(Text()), Text()))
_GAP = "\0"


@dataclass(frozen=True, kw_only=True)
class Brief:
    prose: str = ""
    # A fact is one value, or one for each locale.
    facts: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    locale: str | None = None
    # The prose where it stands in the file, with all else blank, for line numbers.
    in_place: str = ""

    def facts_for(self, locale: str | None) -> dict[str, str]:
        """A fact with no value for the locale is left out: another country's price is no fallback."""
        found = {name: _value_for(value, locale or self.locale) for name, value in self.facts.items()}
        return {name: value for name, value in found.items() if value is not None}


def _value_for(value: str | Mapping[str, str], locale: str | None) -> str | None:
    if isinstance(value, str):
        return value
    by_locale = {key.casefold().replace("_", "-"): text for key, text in value.items()}
    if locale is None:
        return by_locale.get("default", next(iter(by_locale.values()), None))
    wanted = locale.casefold().replace("_", "-")
    regional = [key for key in by_locale if key.startswith(f"{wanted}-")]
    candidates = (wanted, wanted.partition("-")[0], *(regional if len(regional) == 1 else ()), "default")
    return next((by_locale[key] for key in candidates if key in by_locale), None)


def _comments(text: str, file: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := text.find("<!--", end)) >= 0:
        end = text.find("-->", start + 2) + 3
        if end < start + 4:
            message = 'This comment never ends, so there is no telling what is private. Close it with "-->".'
            raise CampaignError.at("unclosed-comment", message, file, line_of(text, start))
        yield start, end


def without_comments(text: str, file: str) -> str:
    """The text as if its HTML comments had never been typed."""
    parts, position = [], 0
    for start, end in _comments(text, file):
        before = text[position:start]
        parts += [before.rstrip(" \t"), _GAP]
        position = end
    lines = "".join([*parts, text[position:]]).split("\n")
    kept = (
        (line.lstrip(_GAP + " ") if line.startswith(_GAP) else line).replace(_GAP, "").rstrip()
        for line in lines
        if _GAP not in line or line.strip(_GAP + " \t")
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def read_brief(text: str) -> tuple[Brief, list[Finding]]:
    public = placeholders.blank(text, _comments(text, FILE))
    front = split_front_matter(public, FILE)
    if front is None:
        return Brief(prose=without_comments(text, FILE), in_place=public), [*_facts_outside_front_matter(public)]
    document = Document(front.source, FILE, front.first_line)
    facts, locale, others = Fields(), None, {}
    for key, node in strict_yaml.pairs(document.root) if isinstance(document.root, MappingNode) else ():
        name = key.value.casefold()
        if strict_yaml.is_empty(node):
            continue
        if name == "facts":
            facts = _FACTS.read(node, document, "facts") or Fields()
        elif name == "locale":
            locale = LOCALE.read(node, document, "locale")
        else:
            others[key.value] = strict_yaml.to_data(node)
            if name in ("fact", "fatcs", "facs"):
                document.report(key, "unknown-key", f'"{key.value}" is read as prose. Did you mean "facts"?', "warning")
    body = without_comments(text[len(text) - len(front.body) :], FILE)
    prose = f"{strict_yaml.dump(dict(sorted(others.items())))}\n{body}".strip()
    brief = Brief(prose=prose, facts=dict(facts), locale=locale, in_place="\n" * (front.body_line - 1) + front.body)
    return brief, [*document.findings, *_fact_mistakes(facts)]


def _facts_outside_front_matter(text: str) -> Iterator[Finding]:
    if found := re.search(r"^facts:[ \t]*\n[ \t]+\w+:", text, re.MULTILINE):
        message = 'These facts are read as prose. Put them between two lines of "---" at the very top of the file.'
        yield Finding("warning", "misplaced-facts", message, FILE, line_of(text, found.start()))


def _fact_mistakes(facts: Fields) -> Iterator[Finding]:
    for name, value in facts.items():
        texts = [value] if isinstance(value, str) else list(value.values())
        locales = () if isinstance(value, str) else value
        if not re.fullmatch(placeholders.NAME, name):
            message = f'"{name}" cannot be a placeholder. Use letters, digits and "_", starting with a letter.'
        elif not texts or not all(texts):
            message = f'The fact "{name}" has no value. Give it one, in quotes if it starts with "#".'
        elif any("\n" in text for text in texts):
            message = f'The fact "{name}" has several lines. A fact is one line; longer text belongs in an input.'
        elif not all(key == "default" or re.fullmatch(LOCALE_PATTERN, key) for key in locales):
            message = (
                f'The fact "{name}" should be one line of text, or one line for each locale, such as "de-DE: 29 €".'
            )
        else:
            continue
        yield Finding("error", "bad-fact", message, FILE, facts.lines[name])
