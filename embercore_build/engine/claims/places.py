"""All that a step's claims may rest on, and the file and line of words that are quoted from it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress

from embercore_build.campaign import brief
from embercore_build.campaign.inputs import inputs_file
from embercore_build.campaign.location import yaml_file
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.campaign.plan.model import key_line
from embercore_build.checks.claims.evidence import labelled
from embercore_build.checks.claims.model import Source, Support
from embercore_build.checks.claims.quoting import Quotable, Quoted, searchable
from embercore_build.engine.desk import Desk
from embercore_build.errors import CampaignError
from embercore_build.text.comments import comments_of
from embercore_build.text.placeholders import fill
from embercore_build.text.plain import line_of
from embercore_build.text.spans import blanked

# These are read as they are on disk, so their lines can be counted.
_PLAIN = (".md", ".markdown", ".txt", ".yaml", ".yml", ".csv", ".tsv", ".json")


def quotable(desk: Desk, step: ExpandedStep) -> Quotable:
    return Quotable(
        [*desk.sources(step), *_values(desk, step), *_rules(desk, step)], {**desk.inputs(step), **desk.facts(step)}
    )


def _values(desk: Desk, step: ExpandedStep) -> Iterator[Source]:
    campaign = desk.campaign
    yield from (Source(labelled(name, value), (brief.FILE,)) for name, value in desk.facts(step).items() if value)
    defaults = {entry.name: entry.default for entry in campaign.plan.inputs if entry.type == "file"}
    rows = step.planned.for_each if isinstance(step.planned.for_each, str) else None
    for name, value in desk.inputs(step).items():
        own = [rows] if name in step.values else [defaults.get(name), inputs_file(desk.location)]
        if value:
            yield Source(labelled(name, value), (*filter(None, own), campaign.plan_file))


def _rules(desk: Desk, step: ExpandedStep) -> Iterator[Source]:
    campaign, constraints = desk.campaign, step.constraints
    asked = "\n".join([*constraints.keywords, constraints.cta_text or ""])
    yield Source(asked, (campaign.plan_file,), key_line(step, "constraints") or 1)
    required = (text for texts in campaign.rules.required.values() for text in texts)
    if written := "\n\n".join([*required, campaign.rules.voice]).strip():
        paths = [*(yaml_file(folder, "brand") for folder in desk.location.folders), desk.location.workspace_file]
        yield Source(written, tuple(desk.location.shown(path) for path in paths if path))


def support_of(desk: Desk, quoted: Quoted, values: Mapping[str, str]) -> Support:
    """The file is read again, since a source's text has lost its comments and its front matter."""
    source, on_one_line = quoted.source, {name: value.replace("\n", " ") for name, value in values.items()}
    # A row has a value without its name, and a typed fact its name without these words.
    name, _, value = quoted.words.partition(": ")
    attempts = (quoted.words, value, value and name)
    texts = {file: searchable(fill(_as_saved(desk, file), on_one_line)) for file in source.files}
    for words in filter(None, attempts):
        for file, text in texts.items():
            start = sum(len(line) + 1 for line in text.text.split("\n", source.line - 1)[:-1])
            if span := text.find(words, start) or text.find(words):
                return Support(quoted.words, file, line_of(text.text, span[0]))
    return _in_office_files(desk, quoted) or Support(quoted.words, next(iter(source.files), ""), None)


def _in_office_files(desk: Desk, quoted: Quoted) -> Support | None:
    """With the page or the cell. An input or a voice sample does not name its file, but holds all of its text."""
    source, named = quoted.source, set(map(posixpath.normpath, quoted.source.files))
    for file, kept in desk.location.readings.items():
        text = kept.reading.text
        for words in filter(None, (quoted.words, quoted.words.partition(": ")[2])):
            if (file in named or text.strip() in source.text) and (span := searchable(text).find(words)):
                return Support(quoted.words, file, None, kept.reading.place_at(*span))
    return None


def _as_saved(desk: Desk, file: str) -> str:
    with suppress(CampaignError):
        text = (desk.location.read(file) or "") if file.casefold().endswith(_PLAIN) else ""
        return blanked(text, comments_of(text, file)) if file == brief.FILE else text
    return ""
