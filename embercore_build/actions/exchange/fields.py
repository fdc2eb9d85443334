"""Replaces one field or the body of a draft, and leaves every other byte as it is."""

from __future__ import annotations

from collections.abc import Iterator

from embercore_build.campaign.draft import scalars_of, split_front_matter
from embercore_build.campaign.readers import strict_yaml
from embercore_build.report.pages.prose import read_draft
from embercore_build.text.plain import normalise


def with_body(draft: str, body: str) -> str:
    front = split_front_matter(draft, "draft")
    old = front.body if front else draft
    return normalise(draft[: len(draft) - len(old.lstrip("\n"))] + body)


def with_field(draft: str, path: str, value: str) -> str | None:
    """In the field's own kind of quotes, where they can hold the value. None if it cannot be written."""
    front, before = split_front_matter(draft, "draft"), read_draft(draft)
    root = strict_yaml.Document(front.source, "draft").root if front and before else None
    node = dict(scalars_of(root)).get(path) if root else None
    if not (front and before and node):
        return None
    offset = draft.index(front.source)
    start, end = offset + node.start_mark.index, offset + node.end_mark.index
    value += "\n" * (node.value.endswith("\n") and not value.endswith("\n"))
    wanted = [(at, value if at == path else text) for at, text, _ in before.texts()]
    for spelling in _spellings(draft[start:end], node.style, value):
        text = draft[:start] + spelling + draft[end:]
        after = read_draft(text)
        if after and [(at, text) for at, text, _ in after.texts()] == wanted:
            return text
    return None


def _spellings(typed: str, style: str | None, value: str) -> Iterator[str]:
    gap = typed[len(typed.rstrip("\n")) :]
    if style in ("|", ">"):
        head, _, rest = typed.partition("\n")
        indent = rest[: len(rest) - len(rest.lstrip(" "))]
        yield "\n".join([head, *(line and indent + line for line in value.rstrip("\n").split("\n"))]) + gap
    elif style == "'":
        yield "'" + value.replace("'", "''") + "'"
    elif not style and value:
        yield value
    yield " " * (not typed) + strict_yaml.quote(value) + gap
