"""records/<step>.json: what a draft was written from, and the texts that must not be lost."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from embercore_build.campaign.readers.shapes import FORMAT_VERSION, refuse_newer


@dataclass(frozen=True, kw_only=True)
class Version:
    """One text of a step, with what it was made from."""

    text: str
    # Each ingredient's name and hash.
    recipe: dict[str, str] = field(default_factory=dict)
    # The hash of what each of them says, formatting aside, where that is another hash.
    meanings: dict[str, str] = field(default_factory=dict)
    # It holds a person's words, so no build may replace it.
    edited: bool = False
    model: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)
    # Why it was written, such as "brief.md changed".
    reason: str = ""
    # The brief's prose and the facts at the time; for a translation, the source.
    brief: str = ""
    # In place of a long brief, which all records share: its name under records/_briefs/.
    brief_file: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    source: str = ""
    # A translation without the translator's edits.
    unedited: str = ""
    # On an offer: the hash of an edited draft that it may replace, because it loses none of the edits.
    replaces: str = ""


@dataclass(frozen=True, kw_only=True)
class Record:
    # Hand edits that were put to a person or a reviewing model, newest first, to know them again once formatted.
    # It stands apart from `approved` in the file, so that an edit on one branch merges with an approval on another.
    presented: list[str] = field(default_factory=list)
    # The text that the draft started as, and the recipe that the draft is up to date with.
    written: Version | None = None
    # New text that is not in the draft yet. Every reply lands here first.
    offer: Version | None = None
    approved: Version | None = None
    # Fingerprints of the recipes under which the approved text stood, and the hash of the text it was an edit of.
    approved_recipes: list[str] = field(default_factory=list)
    approved_over: str = ""
    # For an approved deliverable: the hash of what people gave it, and the content hash that they approved.
    seal: dict[str, str] = field(default_factory=dict)
    # For a step with no checkpoint in the plan: the hash of the draft that a person rejected.
    rejected_wording: str = ""
    attempt: int = 0
    # Feedback that still applies, and the rejections that were answered.
    feedback: list[str] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    # Texts that `keep` took out of the draft.
    displaced: list[str] = field(default_factory=list)
    # By fact: values that it had while this draft could spell them out, and former values that `keep` accepted.
    seen_facts: dict[str, list[str]] = field(default_factory=dict)
    accepted: dict[str, list[str]] = field(default_factory=dict)
    # By content hash: the reviewing model, its verdict and its findings.
    reviews: dict[str, Any] = field(default_factory=dict)
    # After `freeze`: the draft's hash, and the facts, inputs, content and approval that the step was sent with.
    frozen: dict[str, Any] = field(default_factory=dict)


_VERSIONS = ("written", "offer", "approved")
_BLANK_RECORD = Record()
_BLANK_VERSION = Version(text="")


def to_plain(value: Any) -> Any:
    """JSON data without empty fields, so that a field added in a later release changes no stored file or hash."""
    if is_dataclass(value):
        pairs = ((entry.name, getattr(value, entry.name)) for entry in fields(value))
        return {name: to_plain(item) for name, item in pairs if item or name == "text"}
    return [to_plain(item) for item in value] if isinstance(value, tuple) else value


def dump_record(record: Record) -> str:
    return json.dumps({"version": FORMAT_VERSION, **to_plain(record)}, indent=2, ensure_ascii=False) + "\n"


def parse_record(text: str, file: str) -> Record:
    """Raises ValueError if the text is not a record."""
    try:
        data = json.loads(text)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(data, dict) or not isinstance(data.get("version"), int):
        raise ValueError("no format version")
    refuse_newer(data["version"], file)
    versions: dict[str, Any] = {name: _version(data.pop(name)) for name in _VERSIONS if name in data}
    record = Record(**_checked(data, _BLANK_RECORD), **versions)
    lists = [record.presented, record.approved_recipes, record.feedback, record.answered, record.displaced]
    for values in (*lists, *record.seen_facts.values(), *record.accepted.values()):
        _expect_texts(values if isinstance(values, list) else [None])
    for review in record.reviews.values():
        if not (isinstance(review, dict) and "verdict" in review and isinstance(review.get("findings"), list)):
            raise ValueError("a review is incomplete")
    return record


def _version(data: Any) -> Version:
    if not isinstance(data, dict) or "text" not in data:
        raise ValueError("a text is missing")
    version = Version(**_checked(data, _BLANK_VERSION))
    _expect_texts([*version.recipe.values(), *version.meanings.values(), *version.facts.values()])
    return version


def _expect_texts(values: list[Any]) -> None:
    if not all(isinstance(value, str) for value in values):
        raise ValueError("a value is not text")


def _checked(data: dict[str, Any], blank: object) -> dict[str, Any]:
    known = {name: value for name, value in data.items() if name in vars(blank)}
    for name, value in known.items():
        default = getattr(blank, name)
        if not isinstance(value, str if default is None else type(default)):
            raise ValueError(f'"{name}" is of the wrong kind')
    return known
