"""What to tell someone whose YAML does not parse, judging by the line that they typed."""

from __future__ import annotations

import json
import re

from embercore_build.text.patterns import lazy_regex

_ENTRY = lazy_regex(r"(?:- +)?(?:([\w-]{1,40}): +)?(.*)")
_KEY_WITHOUT_SPACE = lazy_regex(r"(?:- +)?([\w-]{1,40}):(?!//)(\S.{0,40})")
_PLACEHOLDER_IN_BRACKETS = lazy_regex(r"(?:^|: |- )[\[{].*\$\{")


def advice_for(lines: list[str], index: int, context: str) -> str:
    """`context` is what the parser was doing when it failed at line `index`."""
    source = lines[index][:300]
    typed = source.strip()
    entry = _ENTRY.match(typed)
    assert entry is not None
    key, value = entry.groups()
    previous = lines[index - 1].strip() if index else ""
    if typed.startswith("```"):
        return "Remove the lines of ``` around it."
    if "\t" in source[: len(source) - len(source.lstrip())]:
        return "Indent with spaces, not tabs."
    if "single document" in context:
        return 'Keep one document in the file: remove the extra "---".'
    if re.search("[\x85\u2028\u2029]", source):
        return "The line has an invisible line break, perhaps from pasting. Type it again."
    if cramped := _KEY_WITHOUT_SPACE.match(typed) or _KEY_WITHOUT_SPACE.match(previous):
        return f'Put a space after the colon: "{cramped[1]}: {cramped[2]}".'
    if _PLACEHOLDER_IN_BRACKETS.search(typed):
        return 'Inside [ ] or { }, text with a placeholder needs quotes, as in ["${name}"].'
    if value.startswith(("[", "{")) and value.count("[") + value.count("{") > value.count("]") + value.count("}"):
        return "Close the bracket, or put the text in quotes."
    if value.startswith('"') and "quoted scalar" in context:
        return "Close the quotes. A backslash inside double quotes is written twice."
    is_marked = value.startswith(tuple("{[*%@&!`>|\"'"))
    if is_marked or (key and (": " in value or value.endswith(":") or value.startswith("- "))):
        quoted = json.dumps(value, ensure_ascii=False) if len(value) <= 100 else '"..."'
        return f"If this is text, put all of it in quotes: {f'{key}: ' if key else ''}{quoted}"
    return 'Check the indentation, and that each key has ": " after it.'
