"""What an email service requires of the HTML that it is given, beyond its unsubscribe tag."""

from __future__ import annotations

import json
import re

from embercore_build.render.mail.email import LINE_BYTES
from embercore_build.text.merge_tags import HUBSPOT_TAGS, MERGE_TAG
from embercore_build.text.patterns import lazy_regex

_FOR_OUTLOOK = lazy_regex(r"(?<!Safe [\"`])<!--(?:\[if |<!\[endif).*?-->", re.DOTALL)
_TAG_OR_BREAK = lazy_regex(rf"((?x:{MERGE_TAG.pattern})|\n)")
_SAFE = lazy_regex(r'\{\{ Safe ("(?:[^"\\\n]|\\.)*+") \}\}')


def missing_tags(sender: str, html: str) -> list[str]:
    return [tag for tag in HUBSPOT_TAGS if tag.strip("{ }") not in html] if sender == "hubspot" else []


def as_sent(sender: str, html: str) -> str:
    """listmonk runs a message through Go's templates, which drop every comment that its `Safe` does not print."""
    if sender != "listmonk":
        return html
    lines = _FOR_OUTLOOK.sub(_kept, html).split("\n")
    return "\n".join(x.replace("{{ Safe ", "\n{{ Safe ") if len(x.encode()) > LINE_BYTES else x for x in lines)


def _kept(comment: re.Match[str]) -> str:
    parts = _TAG_OR_BREAK.split(comment[0])
    return "".join(
        part if index % 2 or not part else f"{{{{ Safe {json.dumps(part, ensure_ascii=False)} }}}}"
        for index, part in enumerate(parts)
    )


def as_read(html: str) -> str:
    """The other way round, for a preview."""
    return _SAFE.sub(lambda call: re.sub(r'\\(["\\])', r"\1", call[1][1:-1]), html)
