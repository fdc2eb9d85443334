"""The paragraphs of a Word file as they read with every tracked change accepted, and the comments on them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from embercore_build.actions.exchange.safe_xml import attribute, name_of, parsed
from embercore_build.report.review.lines import BULLET, NUMBER, QUOTE

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\u00ad"}
_STYLES = {"bullet": BULLET, "number": NUMBER, "heading": "h2", "quote": QUOTE}
_REMOVED, _ADDED = ("del", "moveFrom"), ("ins", "moveTo")


class Comment(Struct):
    author: str
    text: str
    # The words that it points at.
    about: str = ""


class Paragraph(Struct):
    text: str = ""
    style: str = ""
    # Who made tracked changes in it.
    authors: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)


class WordFile:
    def __init__(self, parts: Mapping[str, bytes], file: str) -> None:
        self._parts, self._file = parts, file
        targets = {
            attribute(each, "Type").rpartition("/")[2]: attribute(each, "Target") for each in self._all("_rels/.rels")
        }
        self._main = targets.get("officeDocument", "").lstrip("/")
        self.is_word = self._main.startswith("word/") and self._main in parts
        self.saved_by = "".join(each.text or "" for each in self._all("docProps/core.xml", "lastModifiedBy"))
        self._open: dict[str, Comment] = {}
        self._struck: Sequence[str] = ()
        # A footnote is read as a comment, so that its words are not lost.
        self._comments = {
            (kind, attribute(note, "id")): Comment(attribute(note, "author"), _words(note))
            for kind in ("comment", "footnote", "endnote")
            for note in self._all(posixpath.join(posixpath.dirname(self._main), f"{kind}s.xml"), kind)
        }

    def _all(self, part: str, name: str = "*") -> Iterator[Any]:
        return parsed(self._parts[part], self._file).iter(f"{{*}}{name}") if part in self._parts else iter(())

    def paragraphs(self, struck: Sequence[str]) -> list[Paragraph]:
        """Words that are struck through count as removed, unless they are among those that were sent so."""
        self._struck, found = struck, [Paragraph()]
        for element in self._all(self._main, "p"):
            if next(element.iterancestors("{*}txbxContent"), None) is not None:
                continue
            paragraph = found[-1]
            style = "".join(attribute(each, "val") for each in element.iterfind("{*}pPr/{*}pStyle")).casefold()
            listed = any(attribute(each, "val") != "0" for each in element.iterfind("{*}pPr/{*}numPr/{*}numId"))
            if not paragraph.text:
                paragraph.style = next((_STYLES[word] for word in _STYLES if word in style), BULLET if listed else "")
            self._read(element, paragraph, is_removed=False)
            marks = [mark for mark in element.iterfind("{*}pPr/{*}rPr/*") if name_of(mark) in (*_REMOVED, *_ADDED)]
            # A paragraph whose end was deleted runs on into the next.
            if not any(name_of(mark) in _REMOVED for mark in marks):
                found.append(Paragraph())
            paragraph.authors += (attribute(mark, "author") for mark in marks if paragraph.text)
        for paragraph in found:
            paragraph.text = paragraph.text.strip(" \n")
        return [paragraph for paragraph in found if paragraph.text.strip() or paragraph.comments or paragraph.authors]

    def _read(self, element: Any, paragraph: Paragraph, *, is_removed: bool) -> None:
        for child in element.iterchildren("{*}*"):
            name = name_of(child)
            if name in ("t", "delText", *_CHARACTERS):
                text = _CHARACTERS.get(name) or (child.text or "").replace("\u2029", "\n")
                paragraph.text += "" if is_removed else text
                for comment in self._open.values():
                    comment.about += "" if is_removed else text
            elif name == "commentRangeEnd":
                self._open.pop(attribute(child, "id"), None)
            elif kind := re.fullmatch("(comment|footnote|endnote)(RangeStart|Reference)", name):
                if noted := self._comments.pop((kind[1], attribute(child, "id")), None):
                    paragraph.comments.append(noted)
                    self._open |= {attribute(child, "id"): noted} if kind[2] == "RangeStart" else {}
            elif name == "txbxContent":
                paragraph.comments.append(Comment("", _words(child)))
            elif name not in ("pPr", "rPr", "Fallback"):
                paragraph.authors += [attribute(child, "author")] * (name in (*_REMOVED, *_ADDED))
                self._read(child, paragraph, is_removed=is_removed or name in _REMOVED or self._is_crossed_out(child))

    def _is_crossed_out(self, run: Any) -> bool:
        on = {name_of(each) for each in run.iterfind("{*}rPr/*") if attribute(each, "val") not in ("0", "false", "off")}
        is_struck = bool(on & {"strike", "dstrike"}) and not any(_words(run) in words for words in self._struck)
        return is_struck or "vanish" in on


def _words(element: Any) -> str:
    parts = (" " if name_of(each) != "t" else each.text or "" for each in element.iter("{*}t", "{*}p", "{*}br"))
    return " ".join("".join(parts).split())
