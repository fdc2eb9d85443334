"""A Word file as Markdown, without its comments, deleted text and hidden text."""

from __future__ import annotations

from typing import Any

import mammoth

from embercore_build import limits
from embercore_build.campaign.readers.office.html import as_markdown
from embercore_build.campaign.readers.office.parts import is_on, markup_parts, parsed, written
from embercore_build.campaign.readers.office.reading import Reading, lines_of
from embercore_build.disk.zips import as_file

_STYLE_MAP = "p[style-name='Title'] => h1:fresh\np[style-name='Quote'] => blockquote > p:fresh"
_TRACKED = "This file has tracked changes. It is read as if all were accepted. Accept or reject them to be sure."


def read(data: bytes, shown: str, locale: str) -> Reading:
    parts = markup_parts(data, shown, limits.WORD_MARKUP_BYTES)
    roots = {name: parsed(part) for name, part in parts.items() if name.endswith(".xml") and part}
    hiding = {style for root in roots.values() for style in _hiding_styles(root)}
    is_tracked = False
    for name, root in roots.items():
        if root.tag.endswith(("}document", "}footnotes", "}endnotes")):
            is_tracked |= next(root.iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo"), None) is not None
            _accept_changes(root)
            _remove_hidden(root, hiding)
            parts[name] = written(root)
    # A file can bring a style map of its own, which could turn its comments on.
    html = mammoth.convert_to_html(
        as_file(parts), style_map=_STYLE_MAP, include_embedded_style_map=False, convert_image=lambda image: []
    ).value
    return Reading(tuple(lines_of(as_markdown(html))), {"tracked-changes": _TRACKED} if is_tracked else {})


def _attribute(element: Any, name: str, default: str = "") -> str:
    return str(element.get(f"{element.tag.partition('}')[0]}}}{name}", default))


def _setting(element: Any, path: str) -> str | None:
    found = element.find("/".join(f"{{*}}{name}" for name in path.split("/")))
    return None if found is None else _attribute(found, "val", "on")


def _hiding_styles(root: Any) -> set[str]:
    styles = {_attribute(style, "styleId"): style for style in root.iterfind("{*}style")}

    def hides(name: str | None) -> bool:
        # Word itself follows a chain of styles only so far.
        for _ in range(20):
            if name not in styles:
                break
            if (own := _setting(styles[name], "rPr/vanish")) is not None:
                return is_on(own)
            name = _setting(styles[name], "basedOn")
        return False

    return set(filter(hides, styles))


def _accept_changes(root: Any) -> None:
    for change in list(root.iter("{*}del", "{*}moveFrom", "{*}cellDel")):
        parent = change.getparent()
        # In the properties of a row or cell, the mark is about all of it. On a paragraph's end it joins two.
        gone = parent.getparent() if parent.tag.endswith(("}trPr", "}tcPr")) else change
        if not parent.tag.endswith("}rPr") and gone.getparent() is not None:
            gone.getparent().remove(gone)
    for moved in root.iter("{*}moveTo"):
        moved.tag = moved.tag.replace("}moveTo", "}ins")


def _remove_hidden(root: Any, hiding: set[str]) -> None:
    for run in list(root.iter("{*}r")):
        own, paragraph = _setting(run, "rPr/vanish"), next(run.iterancestors("{*}p"), run)
        styles = {_setting(run, "rPr/rStyle"), _setting(paragraph, "pPr/pStyle")} if hiding else set()
        if is_on(own) or (own is None and not hiding.isdisjoint(styles)):
            # The marks of a field must stay in pairs.
            run[:] = run.findall("{*}fldChar")
    # "Click here to enter text", in a form that nobody filled in.
    for mark in list(root.iter("{*}showingPlcHdr")):
        for content in mark.getparent().getparent().iterfind("{*}sdtContent"):
            for text in content.iter("{*}t"):
                text.text = ""
