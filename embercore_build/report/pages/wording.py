"""Every word of an HTML deliverable as plain text, with hidden text and link targets: a frame does not print whole."""

from __future__ import annotations

import re
from html import unescape

from embercore_build.report.pages.html_tokens import Tag, tokens

_BLOCK = re.compile(r"p|div|h[1-6]|tr|table|ul|ol|dl|d[td]|section|header|footer|main|nav|summary|blockquote|pre|hr")
_PADDING = re.compile(r"(?:[\s\u034f\u200b\u200c\ufeff\xad]){2,}+|\s")
_DESCRIPTIONS = {"description": "Description", "og:title": "Title when shared", "og:description": "Text when shared"}


def wording_of(html: str) -> tuple[dict[str, str], str]:
    """The fields in its head (title, description), and its body."""
    fields: dict[str, str] = {}
    parts: list[str] = []
    address = ""
    for token in tokens(html):
        if isinstance(token, str):
            parts.append(_PADDING.sub(" ", unescape(token)))
        elif token.name == "title":
            fields.setdefault("Title", unescape(token.content).strip())
        elif token.name == "meta":
            label = _DESCRIPTIONS.get(token.attributes.get("name") or token.attributes.get("property", ""))
            content = token.attributes.get("content", "")
            if label and content not in fields.values():
                fields[label] = content
        elif token.name == "a" and token.closing:
            parts.append(f" ({address}) " if address and not address.startswith("#") else " ")
        elif token.name == "a":
            address = token.attributes.get("href", "")
        else:
            parts.append(_as_text(token))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return fields, re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _as_text(tag: Tag) -> str:
    if _BLOCK.fullmatch(tag.name):
        return "\n\n"
    if tag.closing:
        return " " if tag.name in ("td", "th") else ""
    if tag.name == "img":
        return f" [Image: {tag.attributes.get('alt') or 'no description'}] "
    return {"br": "\n", "li": "\n• "}.get(tag.name, "")
