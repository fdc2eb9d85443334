"""Copies the finished example, with its drafts, records and approvals."""

from __future__ import annotations

import os
import re
from pathlib import Path

from embercore_build.actions import editor, starting
from embercore_build.disk import files, resources
from embercore_build.disk.extras import install_command
from embercore_build.errors import CampaignError
from embercore_build.render.design import cards
from embercore_build.text.patterns import lazy_regex

_EXAMPLE = resources.TEMPLATES.with_name("example-campaign")
# Named, since in a checkout the folder also holds whatever trying it out has left there.
_FOLDERS = ("assets", "checkpoints", "drafts", "notes", "records")
# The plan comes last, so that a copy that was cut short can be made again.
_FILES = ("README.md", "brief.md", "brand.yaml", "plan.yaml")
_CARD_LINE = lazy_regex(r"^( *)(.*# needs cards)$", re.MULTILINE)


def copy_example(folder: Path) -> starting.Started:
    """No file is replaced. Raises CampaignError, and writes nothing, if another file has the name of one of its own."""
    location = starting.vacant(folder)
    started, texts = starting.Started(location, "example"), _texts()
    for name, text in texts.items():
        if os.path.lexists(location.folder / name) and location.read(name) != text:
            message = f'"{folder}" has a {name} already, and the example needs its own. Choose a new folder.'
            raise CampaignError.at("already-exists", message)
    if not cards.can_draw():
        texts["plan.yaml"] = _CARD_LINE.sub(r"\1# \2", texts["plan.yaml"])
        started.notes.append(
            'The image cards are left out. To get them, uncomment the two "needs cards" lines in plan.yaml, and run: '
            + install_command("cards")
        )
    if location.workspace_file:
        started.notes.append("This workspace's guides and prompts apply to it. Run embercore status before you build.")
    starting.create_all(started, {**starting.dot_files(), **editor.editor_files(location), **texts})
    return started


def _texts() -> dict[str, str]:
    names = [*(name for folder in _FOLDERS for name in files.walk(_EXAMPLE / folder, f"{folder}/")), *_FILES]
    return {name: (_EXAMPLE / name).read_text(encoding="utf-8") for name in names}
