"""Where the bundled templates, prompts and workflows are."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries templates/ inside the package; a checkout keeps it at the top level.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


def bundled_text(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
