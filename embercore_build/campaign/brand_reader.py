"""From the workspace's brand and the campaign's own to one brand. The campaign's keys win, one by one."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from embercore_build import files
from embercore_build.campaign.brand import BRAND, BrandKit, BrandRules
from embercore_build.campaign.location import Location, yaml_file
from embercore_build.campaign.plan import COPY_TYPES, PLATFORM_ALIASES, PLATFORMS
from embercore_build.campaign.shapes import Fields, read_document
from embercore_build.campaign.strict_yaml import Document
from embercore_build.errors import CampaignError, Finding, suggest

_SAMPLE_FILE = re.compile(r"[^\n]{1,200}\.(?:md|markdown|txt|html)", re.IGNORECASE)
_KIT_KEYS = {field.name for field in dataclasses.fields(BrandKit)}


def read_brand(location: Location, workspace: Fields, findings: list[Finding]) -> tuple[BrandKit, BrandRules]:
    values: dict[str, Any] = {}
    for path, fields in _layers(location, workspace, findings):
        values |= fields
        if "voice" in fields:
            values["voice"] = _voice(location, path, fields)
        if "required" in fields:
            values["required"] = _required(fields, location.shown(path), findings)
    glossary = values.get("glossary", {})
    if isinstance(glossary, tuple):
        glossary = {"spellings": dict.fromkeys(glossary, ()), "never_translate": glossary}
    rules = BrandRules(
        voice=values.get("voice", ""),
        banned=values.get("banned", ()),
        required=values.get("required", {}),
        spellings=dict(glossary.get("spellings", {})),
        never_translate=glossary.get("never_translate", ()),
        limits={PLATFORM_ALIASES.get(key, key): limit for key, limit in values.get("limits", {}).items()},
    )
    return BrandKit(**{key: value for key, value in values.items() if key in _KIT_KEYS}), rules


def _layers(location: Location, workspace: Fields, findings: list[Finding]) -> Iterator[tuple[Path, Fields]]:
    paths = [yaml_file(folder, "brand") for folder in reversed(location.folders)]
    if location.workspace_file and (shared := workspace.get("brand")):
        if isinstance(shared, Fields):
            yield location.workspace_file, shared
        else:
            paths.insert(0, location.workspace_file.parent / shared)
    for path in dict.fromkeys(filter(None, paths)):
        name = location.shown(path)
        text = location.read(name)
        if text is None:
            raise CampaignError.at("missing-file", "embercore.yaml names this brand file, but it is missing.", name)
        document = Document(text, name)
        fields = read_document(document, BRAND, "the brand")
        findings += document.findings
        yield path, fields


def _voice(location: Location, path: Path, fields: Fields) -> str:
    voice = fields["voice"]
    if isinstance(voice, tuple):
        samples = [item for item in voice if _SAMPLE_FILE.fullmatch(item) and item.count(" ") < 4]
        voice = {"description": "\n".join(item for item in voice if item not in samples), "samples": samples}
    parts = [voice.get("description", "")]
    place = location.shown(path), fields.lines["voice"]
    for name in voice.get("samples", ()):
        sample = files.read_text(location.boundary.resolve(path.parent, name, *place), name)
        if sample is None:
            message = f'The voice sample "{name}" does not exist. Paths start from the folder of this file.'
            raise CampaignError.at("missing-file", message, *place)
        parts.append(f"A sample of the voice:\n{sample.strip()}")
    return "\n\n".join(filter(None, parts))


def _required(fields: Fields, file: str, findings: list[Finding]) -> dict[str, tuple[str, ...]]:
    if isinstance(fields["required"], tuple):
        return {"all": fields["required"]}
    required = {}
    choices = ("all", *COPY_TYPES, *PLATFORMS)
    for typed, texts in fields["required"].items():
        key = PLATFORM_ALIASES.get(typed.casefold(), typed.casefold())
        required[key] = texts
        if key not in choices:
            message = f'"{typed}" is no type or platform.{suggest(typed, choices, list_up_to=20)}'
            findings.append(Finding("error", "unknown-key", message, file, fields["required"].lines[typed]))
    return required
