"""Makes masked HTML fit for mail: CSS inlined, white space trimmed on request, and no line too long to send."""

from __future__ import annotations

import logging
import re
import threading
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache, partial, update_wrapper
from html import unescape
from typing import Any

from embercore_build.disk.imports import postponing
from embercore_build.errors import StepError
from embercore_build.render import tags
from embercore_build.text.patterns import lazy_regex

LINE_BYTES = 998
# The rest of a line is for the break itself, and for quotes that a tag's attribute may have to escape.
_ROOM = LINE_BYTES - 98
_STYLE = lazy_regex(r"<style\b[^<>]*+>", re.IGNORECASE)
_NOT_INLINED = lazy_regex(r"@font-face\s*+\{[^{}]*+\}", re.IGNORECASE)
_PLAIN_SELECTOR = lazy_regex(r"(?:\.?[A-Za-z][A-Za-z0-9_-]*+ ?)++")
_COMMENT = r"<!--.*?(?:-->|\Z)"
_PIECES = lazy_regex(
    rf"(?P<comment>{_COMMENT})|(?P<raw><(?P<name>style|title|script|textarea)\b.*?(?:</(?P=name)>|\Z))"
    rf"|(?P<tag>{tags.START_TAG.pattern}|<[/!][^<>]*+>)|(?P<text><?[^<]*+)",
    re.DOTALL | re.IGNORECASE,
)
_STRUCTURE = lazy_regex(
    r"<!|</?(?:html|head|body|meta|title|style|table|thead|tbody|tr|td|th|div|p|h[1-6]|ul|ol|li|hr|br|blockquote)\b",
    re.I,
)
_ATOMS = lazy_regex(rf"{tags.MASK.pattern}|&#?\w{{1,32}};|.", re.DOTALL | re.IGNORECASE)
_WORDS = lazy_regex(r"[^ \n]++|[ \n]")


# cssutils keeps its parser's state in globals, and `watch` renders a preview while it builds.
_inlining = threading.Lock()


def inline_css(html: str) -> str:
    with _inlining:
        return _inline_css(html)


def _inline_css(html: str) -> str:
    if not _STYLE.search(html):
        return html
    is_whole_page = re.search(r"<(?:html|body)\b", html, re.IGNORECASE)
    try:
        inlined: str = _inliner()(
            html if is_whole_page else f"<html><body>{html}</body></html>",
            allow_network=False,
            strip_important=False,
            disable_validation=True,
            include_star_selectors=True,
            # Nothing in our CSS floats, and looking costs a parse for each image.
            align_floating_images="float" in html,
            disable_basic_attributes=["height"],
        ).transform(pretty_print=False)
    except Exception as error:  # premailer and its parsers share no base class
        message = f'The template\'s CSS cannot be inlined: {error}. Move that rule to <style data-premailer="ignore">.'
        raise StepError.at("bad-template", message) from error
    return inlined


@cache
def _inliner() -> Any:
    with postponing("requests"):
        import cssutils
        from premailer import Premailer, merge_style

    cssutils.log.setLevel(logging.CRITICAL)
    # "#ffffff" must stay whole: Outlook does not read "#fff" in a bgcolor.
    cssutils.ser.prefs.minimizeColorHash = False

    # premailer validates existing style attributes even when told not to. That only logs, and takes longer than
    # all the rest of a first email.
    to_pairs = merge_style.csstext_to_pairs
    merge_style.csstext_to_pairs = update_wrapper(partial(to_pairs, validate=False), to_pairs)

    class Offline(Premailer):  # type: ignore[misc]
        def _parse_css_string(self, css_body: str, validate: bool = True) -> Any:
            # premailer's own parser fetches every @import, whatever allow_network says.
            return cssutils.CSSParser(fetcher=lambda url: None, validate=False).parseString(css_body)

        def _parse_style_rules(self, css_body: str | None, ruleset_index: int) -> Any:
            rules, kept = parsed(css_body or "", ruleset_index)
            # Each rule costs a search of the whole page, and most are for classes that this one does not have.
            return [rule for rule in rules if all(name in self.unescaped for name in _classes_needed(rule[1]))], kept

        @cached_property
        def unescaped(self) -> str:
            return unescape(self.html)

        def _css_rules_to_string(self, rules: list[str]) -> str:
            return "\n".join(rules)

    @lru_cache(maxsize=64)
    def parsed(css: str, index: int) -> tuple[Any, list[str]]:
        inliner = Offline(strip_important=False, disable_validation=True, include_star_selectors=True)
        rules, leftover = Premailer._parse_style_rules(inliner, css, index)
        kept = [Premailer._css_rules_to_string(inliner, leftover)] if leftover else []
        return rules, [*_NOT_INLINED.findall(css), *kept]

    return Offline


@lru_cache(maxsize=1024)
def _classes_needed(selector: str) -> tuple[str, ...]:
    """None is named for a selector with more to it than elements and classes."""
    return tuple(re.findall(r"\.([\w-]+)", selector)) if _PLAIN_SELECTOR.fullmatch(selector) else ()


def without_inliner_marks(html: str) -> str:
    return html.replace(' data-premailer="ignore"', "")


def minify(html: str) -> str:
    """Only white space and plain comments go. minify-html also drops quotes and end tags, which mail clients need."""
    pieces = [
        (piece.lastgroup, piece[0])
        for piece in _PIECES.finditer(html)
        if not piece["comment"] or re.search(r"\[(?:if |endif)|zqtag", piece[0])
    ]
    kept, in_pre = [], False
    for index, (kind, text) in enumerate(pieces):
        if kind == "tag" and re.match(r"</?pre\b", text, re.IGNORECASE):
            in_pre = text[1] != "/"
        if kind == "text" and not in_pre:
            text = re.sub(r"[ \t\n]+", " ", text)
            if index == 0 or _is_structure(pieces[index - 1][1]):
                text = text.lstrip(" ")
            if index + 1 == len(pieces) or _is_structure(pieces[index + 1][1]):
                text = text.rstrip(" ")
        elif text.startswith("<style") or kind == "comment":
            text = re.sub(r"\n[ \t\n]*+", " ", text)
        kept.append(text)
    return "".join(kept) + "\n"


def _is_structure(piece: str) -> bool:
    return bool(_STRUCTURE.match(piece)) and not piece.startswith("<!--")


def fold_html(html: str) -> str:
    """Breaks long lines where a break changes nothing that a reader sees, and never inside a merge tag."""
    if all(_size(line) <= _ROOM for line in html.split("\n")):
        return html
    return _folded(_html_parts(html))


def fold_text(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(line if _size(line) <= LINE_BYTES else _folded(_parts(line, "\n", "\n")) for line in lines)


def _html_parts(html: str) -> Iterator[tuple[str, str]]:
    in_pre = False
    for piece in _PIECES.finditer(html):
        if piece["text"] is not None:
            # A comment is the one break that shows nothing, in a word or in preformatted text.
            yield from _parts(piece[0], "<!--\n--> " if in_pre else "\n", "<!--\n-->")
            continue
        if re.match(r"</?pre\b", piece[0], re.IGNORECASE):
            in_pre = piece[0][1] != "/"
        before = "\n" if _is_structure(piece[0]) and not in_pre else "<!--\n-->"
        # Browsers drop a line break inside an address, so even the longest tag can be folded.
        parts = _parts(piece[0], "\n", "\n") if _size(piece[0]) > _ROOM else iter([(piece[0], "")])
        first = next(parts)[0]
        yield first, before + first
        yield from parts


def _parts(text: str, for_space: str, in_word: str) -> Iterator[tuple[str, str]]:
    """Each part that must stay on one line, and what to write in its place to start a new line there."""
    spaces = ""
    for word in _WORDS.findall(text):
        if word == " " and not spaces:
            spaces = word
            continue
        atoms = [word] if _size(word) <= _ROOM else [atom[0] for atom in _ATOMS.finditer(word)]
        yield spaces + atoms[0], (for_space if spaces else in_word) + atoms[0]
        yield from ((atom, in_word + atom) for atom in atoms[1:])
        spaces = ""
    if spaces:
        yield spaces, for_space


def _folded(parts: Iterator[tuple[str, str]]) -> str:
    written, column = [], 0
    for part, on_new_line in parts:
        chosen = on_new_line if column and column + _size(part.partition("\n")[0]) > _ROOM else part
        written.append(chosen)
        column = _size(chosen.rpartition("\n")[2]) + (0 if "\n" in chosen else column)
    return "".join(written)


def _size(masked: str) -> int:
    return len(tags.unmask(masked).encode())
