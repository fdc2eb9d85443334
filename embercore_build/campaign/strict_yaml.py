"""YAML that keeps text as typed and knows its line numbers.

Nothing is converted here: `NO` and `02134` are text until a shape (see shapes.py) asks for something else.
"""

from __future__ import annotations

import json
import re
from typing import TypeAlias

import yaml
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from embercore_build import limits
from embercore_build.errors import CampaignError, Finding, Severity
from embercore_build.files import line_of

Data: TypeAlias = "str | list[Data] | dict[str, Data]"

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_COLOUR = re.compile(r"\s+(#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8}))(?:\s+#.*)?\s*")
_CUT_SHORT = re.compile(r"\s+(#[^\s#].*)")
_ODD_SPACES = str.maketrans(dict.fromkeys("\u00a0\u202f\u2007\u3000", " "))
_LINE_LEAD = re.compile(r"^[^\S\n]*+(?:-[^\S\n]++)?(?:[\w-]++[^\S\n]*+:[^\S\n]*+)?", re.MULTILINE)
_PLAIN = re.compile(r"[^\s\-?:,\[\]{}#&*!|>'\"%@`=<~](?:[^\n\t]*[^\s:])?")
_OTHER_READERS_CONVERT = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|[-+.]?(?:\d[\w.:+\- ]{0,40}|inf|nan)")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Document:
    """One parsed YAML text, and the findings made while reading it."""

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.file = file
        self.findings: list[Finding] = []
        self._first_line = first_line
        if text.translate(_ODD_SPACES) != text:
            text = _LINE_LEAD.sub(lambda lead: lead[0].translate(_ODD_SPACES), text)
        self.lines = text.split("\n")
        self.root = self._compose(text)
        self._measured: dict[int, tuple[int, int]] = {}
        if self.root is not None:
            self._inspect(self.root, 0)

    def line(self, node: Node) -> int:
        return int(node.start_mark.line) + self._first_line

    def report(self, node: Node, code: str, message: str, severity: Severity = "error") -> None:
        self.findings.append(Finding(severity, code, message, self.file, self.line(node), node.start_mark.column + 1))

    def _refusal(self, code: str, message: str, line_index: int, column: int = 0) -> Exception:
        return CampaignError.of([Finding("error", code, message, self.file, line_index + self._first_line, column + 1)])

    def _compose(self, text: str) -> Node | None:
        if text.count(",") + text.count("\n") + text.count("[") > limits.YAML_VALUES:
            raise self._refusal("too-large", f"This file has over {limits.YAML_VALUES:,} values. Split it up.", 0)
        try:
            root: Node | None = yaml.compose(text, _Loader)
        except yaml.MarkedYAMLError as error:
            raise self._explain(error) from error
        except yaml.reader.ReaderError as error:
            found = _NEEDS_ESCAPE.search(text)
            message = "This line has an invisible control character. Delete the line and type it again."
            raise self._refusal("bad-yaml", message, line_of(text, found.start() if found else 0) - 1) from error
        except (RecursionError, yaml.YAMLError) as error:
            raise self._too_deep(0) from error
        return root

    def _too_deep(self, line_index: int) -> Exception:
        message = f"This is nested more than {limits.YAML_DEPTH} levels deep, or an alias contains itself. Flatten it."
        return self._refusal("too-deep", message, line_index)

    def _explain(self, error: yaml.MarkedYAMLError) -> Exception:
        problem = error.problem or "unreadable"
        unclosed = "quoted scalar" in (error.context or "") or "flow" in (error.context or "")
        mark = (error.context_mark if unclosed else None) or error.problem_mark or error.context_mark
        index = min(mark.line if mark else 0, len(self.lines) - 1)
        if "depth" in problem or "nesting" in problem:
            return self._too_deep(index)
        source = self.lines[index]
        key, colon, value = source.strip().removeprefix("- ").partition(": ")
        if "\t" in source[: len(source) - len(source.lstrip())]:
            advice = "Indent with spaces, not tabs."
        elif "single document" in (error.context or ""):
            advice = 'Keep one document in the file: remove the extra "---".'
        elif colon and value[:1] in "\"'":
            advice = "Close the quotes, and put nothing after them. A backslash inside double quotes is written twice."
        elif colon and (": " in value or value.endswith(":") or value[:1] in "{[*%@&!`>|"):
            advice = f"If this is text, put it in quotes: {key[:40]}: {quote(value.strip()[:80])}"
        else:
            advice = 'Check the indentation, and that each key has ": " after it.'
        return self._refusal(
            "bad-yaml", f"This is not valid YAML ({problem}). {advice}", index, mark.column if mark else 0
        )

    def _inspect(self, node: Node, depth: int) -> tuple[int, int]:
        """Report duplicate keys and lost text. Returns the values and characters that `node` expands to."""
        if isinstance(node, ScalarNode):
            if not node.style:
                self._inspect_comment(node)
            return 1, len(node.value)
        if depth > limits.YAML_DEPTH:
            raise self._too_deep(node.start_mark.line)
        if id(node) in self._measured:
            return self._measured[id(node)]
        children = node.value if isinstance(node, SequenceNode) else self._inspect_keys(node)
        sizes = [self._inspect(child, depth + 1) for child in children]
        values, characters = 1 + sum(size[0] for size in sizes), sum(size[1] for size in sizes)
        if values > limits.YAML_VALUES or characters > limits.YAML_TEXT_CHARACTERS:
            message = (
                f"With its aliases expanded this is over {limits.YAML_VALUES:,} values or 10 MB. Use fewer aliases."
            )
            raise self._refusal("too-large", message, node.start_mark.line)
        self._measured[id(node)] = values, characters
        return values, characters

    def _inspect_keys(self, node: Node) -> list[Node]:
        first_lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, ScalarNode):
                message = "A value that starts with {{ or [ must be in quotes to be read as text."
                raise self._refusal("bad-yaml", message, key.start_mark.line, key.start_mark.column)
            if key.value in first_lines:
                message = f'"{key.value}" is given twice, here and on line {first_lines[key.value]}. Keep one.'
                self.report(key, "duplicate-key", message)
            first_lines.setdefault(key.value, self.line(key))
        return [value for _, value in node.value]

    def _inspect_comment(self, node: ScalarNode) -> None:
        if node.end_mark.line >= len(self.lines):
            return
        source, end = self.lines[node.end_mark.line], node.end_mark.column
        if colour := (not node.value and _COLOUR.fullmatch(source, end)):
            node.value = colour[1]
        elif lost := _CUT_SHORT.match(source, end):
            whole = quote(f"{node.value} {lost[1]}".strip()[-80:])
            message = f'YAML reads "{lost[1][:40]}" as a comment. If it is part of the text, use quotes: {whole}'
            self.report(node, "cut-short", message, "warning")


def is_empty(node: Node | None) -> bool:
    return node is None or (isinstance(node, ScalarNode) and not node.style and not node.value)


def pairs(node: MappingNode) -> list[tuple[ScalarNode, Node]]:
    """A mapping's keys and values, with `<<: *anchor` merged in."""
    own = [(key, value) for key, value in node.value if key.value != "<<"]
    for key, value in node.value:
        if key.value == "<<":
            for merged in value.value if isinstance(value, SequenceNode) else [value]:
                if isinstance(merged, MappingNode):
                    taken = {name.value for name, _ in own}
                    own += [pair for pair in pairs(merged) if pair[0].value not in taken]
    return own


def to_data(node: Node) -> Data:
    if isinstance(node, MappingNode):
        return {key.value: to_data(value) for key, value in pairs(node)}
    if isinstance(node, SequenceNode):
        return [to_data(item) for item in node.value]
    return str(node.value)


def quote(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def scalar(text: str) -> str:
    """One line of YAML that any reader takes for this text. Approvals hash its output: it must never change."""
    is_plain = _PLAIN.fullmatch(text) and ": " not in text and " #" not in text and not _NEEDS_ESCAPE.search(text)
    return text if is_plain and not _OTHER_READERS_CONVERT.fullmatch(text) else quote(text)


def dump(data: object, indent: str = "") -> str:
    """Block-style YAML for mappings and lists of text, numbers and flags. It never folds a line."""
    if isinstance(data, dict):
        return "".join(f"{indent}{scalar(str(key))}:{_dump_value(value, indent)}" for key, value in data.items())
    assert isinstance(data, list | tuple)
    return "".join(
        f"{indent}- {dump(item, indent + '  ').lstrip(' ')}"
        if isinstance(item, dict) and item
        else f"{indent}-{_dump_value(item, indent)}"
        for item in data
    )


def _dump_value(value: object, indent: str) -> str:
    if isinstance(value, dict | list | tuple):
        return "\n" + dump(value, indent + "  ") if value else (" {}\n" if isinstance(value, dict) else " []\n")
    if not isinstance(value, str):
        return f" {json.dumps(value)}\n"
    if "\n" in value and value == value.strip() and not _NEEDS_ESCAPE.search(value):
        return " |-\n" + "".join(f"{indent}  {line}\n" if line else "\n" for line in value.split("\n"))
    return f" {scalar(value)}\n"
