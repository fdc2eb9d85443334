"""Moves an email's CSS into style attributes, with premailer, which fetches nothing here."""

from __future__ import annotations

import logging
import re
import threading
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from lxml import etree

from embercore_build.disk.imports import postponing
from embercore_build.errors import StepError
from embercore_build.render.mail.parsed_css import ParsedCss
from embercore_build.text.patterns import lazy_regex

_STYLE = lazy_regex(r"<style\b[^<>]*+>", re.IGNORECASE)
_NOT_INLINED = lazy_regex(r"@font-face\s*+\{[^{}]*+\}", re.IGNORECASE)
_PLAIN_SELECTOR = lazy_regex(r"(?:\.?[A-Za-z][A-Za-z0-9_-]*+ ?)++")
# Each rule's specificity, selector and declarations; and what stays in the style element.
_Sheet = tuple[list[tuple[tuple[int, ...], str, str]], list[str]]
_Declarations = list[tuple[str, str]]

# cssutils keeps its parser's state in globals, and `watch` renders a preview while it builds.
_inlining = threading.Lock()
_parsed_css = cache(ParsedCss)


def inline_css(html: str) -> str:
    if not _STYLE.search(html):
        return html
    is_whole_page = re.search(r"<(?:html|body)\b", html, re.IGNORECASE)
    with _inlining:
        try:
            inlined = _transformed(html if is_whole_page else f"<html><body>{html}</body></html>")
        except Exception as error:  # premailer and its parsers share no base class
            advice = 'Move that rule to <style data-premailer="ignore">.'
            raise StepError.at("bad-template", f"The template's CSS cannot be inlined: {error}. {advice}") from error
        _parsed_css().save()
    return inlined


def without_inliner_marks(html: str) -> str:
    return html.replace(' data-premailer="ignore"', "")


def _transformed(html: str) -> str:
    # Nothing in our CSS floats, and looking costs a parse for each image.
    if may_float := "float" in html:
        _cssutils()
    inliner = _inliner()(
        html, allow_network=False, align_floating_images=may_float, disable_basic_attributes=["height"]
    )
    return str(inliner.transform(pretty_print=False))


@cache
def _cssutils() -> Any:
    """Whatever makes premailer use it must call this first."""
    import cssutils

    cssutils.log.setLevel(logging.CRITICAL)
    # "#ffffff" must stay whole: Outlook does not read "#fff" in a bgcolor.
    cssutils.ser.prefs.minimizeColorHash = False
    return cssutils


@cache
def _inliner() -> Any:
    with postponing("requests", "cssutils"):
        from premailer import Premailer, merge_style, premailer

    to_pairs = merge_style.csstext_to_pairs

    def declarations_in(style: str) -> _Declarations:
        _cssutils()
        # premailer validates existing style attributes even when told not to. That only logs, and is slow.
        return list(to_pairs(style, validate=False))

    @lru_cache(maxsize=1024)
    def declarations(style: str, validate: bool = False) -> _Declarations:
        return _parsed_css().once(style, _Declarations, partial(declarations_in, style))

    # premailer's own function finds its lock under this name.
    vars(declarations).update(vars(to_pairs))
    merge_style.csstext_to_pairs = premailer.csstext_to_pairs = declarations

    class Offline(Premailer):  # type: ignore[misc]
        def _parse_css_string(self, css_body: str, validate: bool = True) -> Any:
            # premailer's own parser fetches every @import, whatever allow_network says.
            return _cssutils().CSSParser(fetcher=lambda url: None, validate=False).parseString(css_body)

        def _parse_style_rules(self, css_body: str | None, ruleset_index: int) -> Any:
            rules, kept = sheet(css_body or "", ruleset_index)
            # Each rule costs a search of the whole page, and most are for things that this one does not have.
            return [rule for rule in rules if _names_needed(rule[1]) <= self.names], kept

        @cached_property
        def names(self) -> set[str]:
            page = etree.fromstring(self.html.strip(), etree.HTMLParser())
            classes = (f".{name}" for name in " ".join(page.xpath("//@class")).split())
            # premailer adds a head where there is none.
            return {"head", *classes, *(element.tag for element in page.iter())}

        def _css_rules_to_string(self, rules: list[str]) -> str:
            return "\n".join(rules)

    configured = partial(Offline, strip_important=False, disable_validation=True, include_star_selectors=True)

    def sheet_in(css: str, index: int) -> _Sheet:
        inliner = configured()
        rules, leftover = Premailer._parse_style_rules(inliner, css, index)
        kept = [Premailer._css_rules_to_string(inliner, leftover)] if leftover else []
        return rules, [*_NOT_INLINED.findall(css), *kept]

    @lru_cache(maxsize=64)
    def sheet(css: str, index: int) -> _Sheet:
        return _parsed_css().once((css, index), _Sheet, partial(sheet_in, css, index))

    return configured


@lru_cache(maxsize=1024)
def _names_needed(selector: str) -> frozenset[str]:
    """Its elements and its .classes. None is named for a selector with more to it."""
    return frozenset(re.findall(r"\.?[\w-]+", selector) if _PLAIN_SELECTOR.fullmatch(selector) else ())
