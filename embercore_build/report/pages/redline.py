"""Marks what changed between two versions of a text, field by field, so that it reads in black and white."""

from __future__ import annotations

from collections.abc import Iterator

from embercore_build.report.pages.markup import Child, Html, el
from embercore_build.report.pages.prose import label_of, read_draft
from embercore_build.text.diff import word_diff


def legend() -> Html:
    return el("p.legend", el("del", "Removed"), " ", el("ins", "Added"))


def redline(before: str, after: str) -> Child:
    old, new = _fields(before), _fields(after)
    # A change that is in no field, such as a comment in the front matter, must show too.
    if old is None or new is None or old == new:
        old, new = {"text": before}, {"text": after}
    paths = sorted(new | old, key=lambda path: path == "body")
    changed = [path for path in paths if old.get(path, "") != new.get(path, "")]
    same = [label_of(path) for path in paths if new.get(path) and old.get(path) == new[path]]
    rows = (
        el("div", el("dt", label_of(path)), el("dd.typed", _marked(old.get(path, ""), new.get(path, "")), dir="auto"))
        for path in changed
    )
    return [el("dl.fields.redline", rows), el("p.note", f"Unchanged: {', '.join(same)}.") if same else None]


def _fields(text: str) -> dict[str, str] | None:
    draft = read_draft(text)
    if draft is None:
        return None
    texts = [(path, text.strip("\n")) for path, text, _ in draft.texts()]
    fields = dict(texts)
    # A field named "body" would hide behind the body.
    return fields if len(fields) == len(texts) else None


def _marked(before: str, after: str) -> Iterator[str]:
    for change, text in word_diff(before, after):
        if change == "same":
            yield text
        else:
            shown = text.replace("\n", "¶\n") if text.isspace() else text
            yield el("del" if change == "removed" else "ins", shown)
