"""Text that a terminal or a CI log will show, and never obey."""

from __future__ import annotations

import os

from embercore_build.text.patterns import lazy_regex

# Text from a model or a file must not be able to move the cursor or recolour the terminal.
_CONTROL = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def safe(text: str) -> str:
    text = _CONTROL.sub("\ufffd", text)
    # GitHub's runner takes this for a command wherever it stands in a line.
    return text.replace("##[", "## [") if os.environ.get("GITHUB_ACTIONS") else text
