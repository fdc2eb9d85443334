"""Take off what models wrap around an answer: their thinking, a fence, chatter around JSON."""

from __future__ import annotations

import json
import re

from embercore_build.llm.model import UnusableReply
from embercore_build.text.patterns import lazy_regex

_THINKING = lazy_regex(r"\s*<(think|thinking)>", re.IGNORECASE)
_LONE_THINKING_END = lazy_regex(r"^</think>$", re.MULTILINE)
_FENCE = lazy_regex(r"(`{3,}|~{3,})(.*)")
_WRAPPER_LANGUAGES = ("", "markdown", "md", "json", "html", "yaml", "yml", "text", "txt", "plaintext")


def clean(reply: str, *, as_json: bool) -> str:
    text = reply.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff")
    text = _unfenced(_without_thinking(text).strip())
    if not text:
        raise UnusableReply("it was empty")
    return _bare_json(text) if as_json else text


def _without_thinking(text: str) -> str:
    """Only at the start: further on, the tag belongs to a post about such tags."""
    start = 0
    while opening := _THINKING.match(text, start):
        closing = re.compile(f"</{opening[1]}>", re.IGNORECASE).search(text, opening.end())
        if not closing:
            return ""
        start = closing.end()
    # Some chat templates open the block themselves, so only its end is in the reply.
    if not start and (end := _LONE_THINKING_END.search(text)) and "<think>" not in text[: end.start()]:
        start = end.end()
    return text[start:]


def _unfenced(text: str) -> str:
    lines = text.split("\n")
    opening = _FENCE.fullmatch(lines[0].strip())
    if len(lines) < 2 or not opening or lines[-1].strip() != opening[1]:
        return text
    language = opening[2].strip().lower()
    if language not in _WRAPPER_LANGUAGES:
        return text
    inside = False
    for line in lines[1:-1]:
        if fence := _FENCE.fullmatch(line.strip()):
            if not inside and fence[0] == opening[1] and language not in ("markdown", "md"):
                return text  # the first block has ended: this is a post that starts and ends with code
            inside = not inside
    return text if inside else "\n".join(lines[1:-1]).strip()


def _bare_json(text: str) -> str:
    decoder = json.JSONDecoder(strict=False)
    fenced = text.find("```json")
    for start in (0 if text[0] == "[" else -1, text.find("{"), text.find("{", fenced) if fenced >= 0 else -1):
        if start >= 0:
            try:
                value, _ = decoder.raw_decode(text, start)
                return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
            except (ValueError, RecursionError):
                continue
    raise UnusableReply("it was not valid JSON")
