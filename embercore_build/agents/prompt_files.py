"""Which files under templates/prompts/ a step uses, and their text."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from embercore_build.disk import resources


def prompt_files(agent: str, type: str | None, *, translation: bool = False) -> tuple[str, ...]:
    """A campaign's overrides of these files are part of the step's recipe."""
    if translation:
        return ("system.md", "translate.md", "repair.md")
    return ("system.md", own_prompt_file(agent, type), "revise.md", "repair.md")


def own_prompt_file(agent: str, type: str | None) -> str:
    if type:
        return f"{type}.md"
    return "research.md" if agent == "Athena" else "markdown.md"


def prompt_text(name: str, overrides: Mapping[str, str], *, small: bool) -> str:
    """These files hold only advice. Material and format rules are added in code, so no override can lose them."""
    if name in overrides:
        return overrides[name].strip()
    return _bundled(f"prompts/small/{name}" if small else f"prompts/{name}")


@cache
def _bundled(name: str) -> str:
    return resources.bundled_text(name).strip()
