"""Reads copy, in any of its three formats, into passages: one tree for each paragraph, list, table or heading."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from embercore_build.render import tags, tree
from embercore_build.render.tree import Element, Node
from embercore_build.text import markup, spans
from embercore_build.text.placeholders import blank_code

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_WRAPPED_WIDTHS = range(55, 126)
_BOLD = re.compile(r"(?<!\*)\*\*([^\s*`][^*`]{0,300}+)(?<![\s\\])\*\*(?!\*)")
_NEARBY = 40
_EAST_ASIAN = re.compile(r"[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")


@dataclass(frozen=True)
class Passage:
    """`node` is bare text only for a sender's `{% if %}` or the like. `source` is the Markdown, if it stands alone."""

    node: Node
    source: str | None = None

    @property
    def tag(self) -> str:
        return self.node.tag if isinstance(self.node, Element) else ""

    @property
    def text(self) -> str:
        return " ".join(tree.text_of([self.node]).split())


def to_html(text: str, format: str | None = None) -> str:
    """Copy as HTML that is safe to put in a page, with its merge tags as they were typed."""
    return tags.unmask_html("\n".join(tree.to_html([passage.node]) for passage in read(text, format)))


def read(text: str, format: str | None = None, removed: set[str] | None = None) -> list[Passage]:
    """`removed` collects the names of the elements that HTML copy lost to the allow-list."""
    text = tags.mask(text.replace("\r\n", "\n").replace("\r", "\n"))
    if format == "html":
        return [Passage(node) for node in _paragraphs(tree.link_bare_urls(tree.parse(text, removed)))]
    if format == "plain":
        return [Passage(_plain_paragraph(part.strip())) for part in re.split(r"\n[^\S\n]*+\n", text) if part.strip()]
    return _read_markdown(without_comments(text))


def without_comments(markdown: str) -> str:
    """A comment in a draft is a note to colleagues, which escaping would show to customers."""
    if "<!--" not in markdown:
        return markdown
    return spans.removed(markdown, markup.comments(blank_code(markdown)))


def _plain_paragraph(text: str) -> Node:
    if tags.is_control(text):
        return text
    nodes: list[Node] = [node for line in text.split("\n") for node in (Element("br"), line)]
    return Element("p", {}, tree.link_bare_urls(nodes[1:]))


def _paragraphs(nodes: list[Node]) -> list[Node]:
    """Top-level blocks, with wrappers opened and loose text put in paragraphs."""
    blocks: list[Node] = []
    loose: list[Node] = []
    for node in [*nodes, Element("div")]:
        if not (isinstance(node, Element) and tree.is_block(node)):
            loose.append(node)
            continue
        text = tree.text_of(loose).strip()
        if text or any(element.tag == "img" for element in tree.elements(loose)):
            blocks.append(text if tags.is_control(text) else Element("p", {}, loose))
        loose = []
        blocks += _paragraphs(node.children) if node.tag == "div" and node.children else [node] * (node.tag != "div")
    return blocks


def _read_markdown(text: str) -> list[Passage]:
    parser = _parser()
    found: dict[str, Any] = {}
    tokens = parser.parse(text, found)
    for token in tokens:
        _unwrap(token)
    lines = text.split("\n")
    passages, start = [], 0
    for end, token in enumerate(tokens, 1):
        if token.level or token.nesting > 0:
            continue
        first, last = tokens[start].map or (0, 0)
        source = "\n".join(lines[first:last]).rstrip()
        html = parser.renderer.render(tokens[start:end], parser.options, found)
        start = end
        if token.type == "html_block":
            passages.append(Passage(token.content, source))
            continue
        nodes = tree.link_bare_urls([node for node in tree.parse(html) if isinstance(node, Element)])
        for table in [element for element in tree.elements(nodes) if element.tag == "table"]:
            nodes += _free_control_rows(table, may_end_outside=table is nodes[0])
        stands_alone = len(nodes) == 1 and not (found.get("references") and "[" in source)
        passages += [Passage(node, source if stands_alone else None) for node in nodes]
    return passages


def _unwrap(token: Token) -> None:
    """A line break is kept, as in a sign-off, unless an editor wrapped the paragraph: that is ragged on a phone."""
    lines = tags.unmask(token.content).split("\n")
    breaks_a_sentence = any(line.lstrip()[:1].islower() for line in lines[1:] if not line.startswith(("http", "www.")))
    # A link makes a line longer than the editor's width, and the line before it shorter.
    is_full = (len(a) in _WRAPPED_WIDTHS or "](" in a + b for a, b in pairwise(lines))
    if breaks_a_sentence and all(is_full) and max(map(len, lines[:-1])) >= _WRAPPED_WIDTHS.start:
        for child in token.children or ():
            if child.type == "softbreak":
                child.type, child.content = "text", " "


def _free_control_rows(table: Element, *, may_end_outside: bool) -> list[Node]:
    """Markdown takes a line of `{% if %}` in a table for a row. Returns the tags that belong after the table."""
    after: list[Node] = []
    for body in [child for child in table.children if isinstance(child, Element) and child.tag == "tbody"]:
        rows = [(row, tree.text_of([row]).strip()) for row in body.children if isinstance(row, Element)]
        depth = sum(tags.nesting(text) for _, text in rows)
        while may_end_outside and rows and depth and tags.is_control(text := rows[-1][1]):
            if tags.nesting(text) * depth <= 0:
                break
            depth -= tags.nesting(text)
            after.insert(0, rows.pop()[1])
        body.children = [node for row, text in rows for node in ("\n", text if tags.is_control(text) else row)]
    return after


def _control_line(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    # As a block of its own, a condition always wraps whole elements, so the HTML is sound whichever way it falls.
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()
    if not tags.is_control(text):
        return False
    if not silent:
        state.line = line + 1
        token = state.push("html_block", "", 0)
        token.content, token.map = text, [line, line + 1]
    return True


def _unspaced_bold(state: StateInline, silent: bool) -> bool:
    # CommonMark wants a space beside bold text that ends in punctuation, and Chinese or Japanese has none to give.
    found = None if silent else _BOLD.match(state.src, state.pos, state.posMax)
    if not found or not _EAST_ASIAN.search(state.src, max(0, state.pos - _NEARBY), found.end() + _NEARBY):
        return False
    limit = state.posMax
    state.pos, state.posMax = found.span(1)
    state.push("strong_open", "strong", 1)
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1)
    state.pos, state.posMax = found.end(), limit
    return True


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        """Leaves addresses as typed: the tree judges them, for all three formats alike."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

        def normalizeLinkText(self, link: str) -> str:
            return link

    parser = Parser("js-default", {"breaks": True, "maxNesting": 40})
    parser.block.ruler.before("lheading", "control_line", _control_line, {"alt": ["paragraph"]})
    parser.inline.ruler.before("emphasis", "unspaced_bold", _unspaced_bold)
    return parser
