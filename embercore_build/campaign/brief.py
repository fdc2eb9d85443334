"""brief.md: prose for the model, facts for the deliverables, and private comments for nobody."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from yaml.nodes import MappingNode, ScalarNode

from embercore_build import limits
from embercore_build.campaign.draft import split_front_matter
from embercore_build.campaign.plan.format import LOCALE, LOCALE_PATTERN
from embercore_build.campaign.readers import strict_yaml
from embercore_build.campaign.readers.shapes import Either, Fields, MapOf, Text
from embercore_build.campaign.readers.strict_yaml import Document
from embercore_build.errors import Finding
from embercore_build.text import placeholders
from embercore_build.text.comments import comments_of, without_comments
from embercore_build.text.plain import line_of
from embercore_build.text.spans import blanked

FILE = "brief.md"
_FACTS = MapOf(Either(MapOf(Text()), Text()))
_MISSPELT = {"fact": "facts", "fatcs": "facts", "facs": "facts", "local": "locale", "lang": "locale"}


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


def read_brief(text: str) -> tuple[Brief, list[Finding]]:
    public = blanked(text, comments_of(text, FILE))
    front = split_front_matter(public, FILE)
    document = Document(front.source, FILE, front.first_line) if front else None
    if front is None or document is None or (document.root and not isinstance(document.root, MappingNode)):
        return Brief(prose=without_comments(text, FILE), in_place=public), [*_facts_outside_front_matter(public)]
    facts, locale, others = Fields(), None, {}
    prose_lines = [""] * (front.body_line - 1)
    entries = strict_yaml.pairs(document.root) if isinstance(document.root, MappingNode) else []
    for key, node in entries:
        name = key.value.strip().casefold()
        if strict_yaml.is_empty(node):
            if name == "facts" and key is not entries[-1][0] and entries[-1][0].value != "locale":
                message = '"facts" has nothing under it. Indent each fact by two spaces.'
                document.report(key, "misplaced-facts", message, "warning")
        elif name == "facts":
            facts = _FACTS.read(node, document, "facts") or Fields()
        elif name == "locale":
            locale = LOCALE.read(node, document, "locale")
        else:
            others[key.value] = strict_yaml.to_data(node)
            first = document.line(key) - 1
            if isinstance(node, ScalarNode) and first < len(prose_lines):
                prose_lines[first] = node.value.replace("\n", " ")
            if meant := _MISSPELT.get(name):
                message = f'"{key.value}" is read as prose. Did you mean "{meant}"?'
                document.report(key, "unknown-key", message, "warning")
    body = without_comments(text[len(text) - len(front.body) :], FILE)
    prose = f"{strict_yaml.dump(dict(sorted(others.items())))}\n{body}".strip()
    in_place = "\n".join([*prose_lines, front.body])
    brief = Brief(prose=prose, facts=dict(facts), locale=locale, in_place=in_place)
    mistakes = islice(_fact_mistakes(facts), limits.FINDINGS_IN_A_FILE)
    return brief, [*document.findings, *mistakes, *(() if facts else _facts_outside_front_matter(in_place))]


def _facts_outside_front_matter(text: str) -> Iterator[Finding]:
    if found := re.search(r"^facts:[^\S\n]*+\n[^\S\n]++\w++:", text, re.MULTILINE):
        message = 'These facts are read as prose. Put them between two lines of "---" at the very top of the file.'
        yield Finding("warning", "misplaced-facts", message, FILE, line_of(text, found.start()))


def _fact_mistakes(facts: Fields) -> Iterator[Finding]:
    for name, value in facts.items():
        texts = [value] if isinstance(value, str) else list(value.values())
        locales = () if isinstance(value, str) else value
        if not re.fullmatch(placeholders.NAME, name):
            message = placeholders.why_not_a_placeholder(name)
        elif not texts or not all(texts):
            message = f'The fact "{name}" has no value. Give it one, in quotes if it starts with "#".'
        elif max(map(len, texts)) > limits.FACT_CHARACTERS:
            message = f'The fact "{name}" is over the limit of {limits.FACT_CHARACTERS:,} characters. Make it an input.'
        elif any("\n" in text for text in texts):
            message = f'The fact "{name}" has several lines. A fact is one line; longer text belongs in an input.'
        elif not all(key.casefold() == "default" or re.fullmatch(LOCALE_PATTERN, key) for key in locales):
            message = (
                f'The fact "{name}" should be one line of text, or one line for each locale, such as "de-DE: 29 €".'
            )
        else:
            if inner := next((used for text in texts for used in placeholders.names_in(text) if used in facts), None):
                message = f'A fact is text as typed, so "${{{inner}}}" in "{name}" is not filled in. Write its value.'
                yield Finding("warning", "bad-fact", message, FILE, facts.lines[name])
            continue
        yield Finding("error", "bad-fact", message, FILE, facts.lines[name])
