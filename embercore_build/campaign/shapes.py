"""The shapes that values in a YAML file can have. One definition both reads a file and gives its JSON Schema."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from embercore_build.campaign.strict_yaml import Document, is_empty, pairs
from embercore_build.errors import CampaignError, suggest

Schema = dict[str, Any]
FORMAT_VERSION = 1


class Shape(Protocol):
    def read(self, node: Node, document: Document, name: str) -> Any:
        """The value, or None after reporting what is wrong with it."""

    def schema(self) -> Schema: ...


class Fields(dict[str, Any]):
    """A mapping that remembers the lines it came from."""

    line: int
    lines: dict[str, int]

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line, self.lines = line, {}


def _wrong(node: Node, document: Document, name: str, wanted: str, advice: str = "") -> None:
    found = (
        f'"{node.value[:60]}"'
        if isinstance(node, ScalarNode)
        else "a list"
        if isinstance(node, SequenceNode)
        else "a mapping"
    )
    document.report(node, "wrong-value", f'"{name}" should be {wanted}, not {found}.{advice}')


@dataclass
class Text:
    pattern: str | None = None
    wanted: str = "text"

    def read(self, node: Node, document: Document, name: str) -> str | None:
        if not isinstance(node, ScalarNode):
            _wrong(node, document, name, self.wanted, ' Put text in quotes if it has ": " or starts with [ or {.')
            return None
        text = str(node.value).strip()
        if self.pattern and not re.fullmatch(self.pattern, text):
            _wrong(node, document, name, self.wanted)
            return None
        return text

    def schema(self) -> Schema:
        if self.pattern:
            return {"type": ["string", "null"], "pattern": f"^(?:{self.pattern})$"}
        return {"type": ["string", "number", "boolean", "null"]}


class Flag:
    def read(self, node: Node, document: Document, name: str) -> bool | None:
        word = node.value.strip().casefold() if isinstance(node, ScalarNode) else ""
        if word in ("true", "yes", "on", "false", "no", "off"):
            return word in ("true", "yes", "on")
        _wrong(node, document, name, "true or false")
        return None

    def schema(self) -> Schema:
        return {"type": "boolean"}


@dataclass
class Number:
    whole: bool = True

    def read(self, node: Node, document: Document, name: str) -> float | None:
        text = node.value.strip() if isinstance(node, ScalarNode) else ""
        if re.fullmatch(r"[0-9]{1,12}" if self.whole else r"\$?(?:[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})", text):
            return int(text) if self.whole else float(text.removeprefix("$"))
        _wrong(node, document, name, "a whole number such as 150" if self.whole else "US dollars, such as 2.50")
        return None

    def schema(self) -> Schema:
        return {"type": "integer" if self.whole else "number", "minimum": 0}


class Version:
    def read(self, node: Node, document: Document, name: str) -> int | None:
        if not (isinstance(node, ScalarNode) and re.fullmatch(r"v?[1-9][0-9]{0,5}(\.[0-9]+)*", node.value)):
            _wrong(node, document, name, f"the format version, {FORMAT_VERSION}")
            return None
        version = int(node.value.lstrip("v").partition(".")[0])
        refuse_newer(version, document.file, document.line(node))
        return version

    def schema(self) -> Schema:
        return {"type": ["number", "string"], "default": FORMAT_VERSION}


def refuse_newer(version: object, file: str, line: int | None = None) -> None:
    if isinstance(version, int | float) and math.floor(version) > FORMAT_VERSION:
        message = f"This is format version {version} and this release reads up to {FORMAT_VERSION}: upgrade embercore."
        raise CampaignError.at("newer-format", message, file, line)


@dataclass
class Choice:
    """One of some words, in any letter case."""

    words: tuple[str, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)

    def read(self, node: Node, document: Document, name: str) -> str | None:
        if not isinstance(node, ScalarNode):
            _wrong(node, document, name, f"one of {', '.join(self.words)}")
            return None
        typed = node.value.strip().casefold()
        word = next((word for word in self.words if word.casefold() == typed), self.aliases.get(typed))
        if word is None:
            message = f'Unknown {name} "{node.value[:60]}".{suggest(typed, self.words, list_up_to=20)}'
            document.report(node, f"unknown-{name}", message)
        return word

    def schema(self) -> Schema:
        return {"enum": list(dict.fromkeys([*self.words, *(word.lower() for word in self.words), *self.aliases]))}


@dataclass
class ListOf:
    """A list. A single item where the list should be is a list of one."""

    item: Shape

    def read(self, node: Node, document: Document, name: str) -> tuple[Any, ...]:
        nodes = node.value if isinstance(node, SequenceNode) else [node]
        values = (self.item.read(item, document, name) for item in nodes if not is_empty(item))
        return tuple(value for value in values if value is not None and value != "")

    def schema(self) -> Schema:
        return {"anyOf": [{"type": "array", "items": self.item.schema()}, self.item.schema()]}


@dataclass
class MapOf:
    """A mapping whose keys the user chooses."""

    value: Shape

    def read(self, node: Node, document: Document, name: str) -> Fields | None:
        if not isinstance(node, MappingNode):
            _wrong(node, document, name, 'lines of "name: value"')
            return None
        fields = Fields(document.line(node))
        for key, value_node in pairs(node):
            value = self.value.read(value_node, document, key.value)
            if value is not None:
                fields[key.value.strip()], fields.lines[key.value.strip()] = value, document.line(key)
        return fields

    def schema(self) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.value.schema()}


@dataclass
class Key:
    shape: Shape
    help: str
    aliases: tuple[str, ...] = ()
    required: bool = False


class Object:
    """A mapping with known keys. Keys that are absent, empty or wrong are left out of the result."""

    def __init__(self, keys: Mapping[str, Key]) -> None:
        self.keys = keys
        self._spellings = {spelling: name for name, key in keys.items() for spelling in (name, *key.aliases)}

    def read(self, node: Node, document: Document, name: str) -> Fields | None:
        if not isinstance(node, MappingNode):
            _wrong(node, document, name, f'lines of "key: value", such as "{next(iter(self.keys))}: ..."')
            return None
        fields = Fields(document.line(node))
        given: dict[str, str] = {}
        # A newer format may have keys that we would call unknown, so its version is read first.
        for key, value_node in sorted(pairs(node), key=lambda pair: pair[0].value != "version"):
            known = self._spellings.get(key.value) or self._spellings.get(re.sub(r"[- ]", "_", key.value.casefold()))
            if known is None:
                message = (
                    f'Unknown key "{key.value[:60]}" in {name}.{suggest(key.value, self._spellings, list_up_to=40)}'
                )
                document.report(key, "unknown-key", message)
            elif given.get(known, key.value) != key.value:
                document.report(key, "duplicate-key", f'"{key.value}" and "{given[known]}" mean the same. Keep one.')
            elif not is_empty(value_node):
                given[known] = key.value
                fields.lines[known] = document.line(key)
                value = self.keys[known].shape.read(value_node, document, known)
                if value is not None:
                    fields[known] = value
        for wanted, definition in self.keys.items():
            if definition.required and (wanted not in given or fields.get(wanted) == ""):
                document.report(node, "missing-key", f'This entry of {name} needs "{wanted}". {definition.help}')
        return fields

    def schema(self) -> Schema:
        properties = {
            spelling: {"description": self.keys[name].help, **self.keys[name].shape.schema()}
            for spelling, name in self._spellings.items()
        }
        required = [
            {"anyOf": [{"required": [spelling]} for spelling in (name, *key.aliases)]}
            for name, key in self.keys.items()
            if key.required
        ]
        schema: Schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
        return {**schema, "allOf": required} if required else schema


@dataclass
class Either:
    """One shape for a mapping, another for anything else."""

    mapping: Shape
    other: Shape

    def read(self, node: Node, document: Document, name: str) -> Any:
        return (self.mapping if isinstance(node, MappingNode) else self.other).read(node, document, name)

    def schema(self) -> Schema:
        return {"anyOf": [self.mapping.schema(), self.other.schema()]}


def read_document(document: Document, shape: Object | MapOf, name: str) -> Fields:
    if document.root is None or is_empty(document.root):
        return Fields()
    return shape.read(document.root, document, name) or Fields()
