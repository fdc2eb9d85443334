"""out/manifest.json: every file that embercore wrote there, with its hash, its step and its approval."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from embercore_build.campaign.readers.shapes import FORMAT_VERSION, refuse_newer
from embercore_build.store.records import to_plain

FILE = "manifest.json"
INDEX = "index.html"
# The index page belongs to no step.
NO_STEP = ""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What one step has in out/."""

    # Finished files, the main one first, and those under pending/.
    files: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()
    # What the files rest on: "approved", "unreviewed", "rejected" or, with no checkpoint, "not-required".
    approval: str = "not-required"
    # Whether a person approved all the copy in them.
    signed: bool = False
    outdated: bool = False
    # The content hash that passed the step's own checkpoint.
    content: str = ""
    # And those that passed the nearest checkpoints above it, by step.
    rests_on: dict[str, str] = field(default_factory=dict)
    # The hash of what the files were made from, and the templates and assets that were read: no change, no work.
    made_from: str = ""
    sources: dict[str, str | None] = field(default_factory=dict)
    findings: list[dict[str, Any]] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    # The hash of the text before its facts were filled in, and those facts.
    unfilled: str = ""
    facts: dict[str, str] = field(default_factory=dict)


_BLANK = Entry()
_STRAY = "none"
_PER_FILE = ("files", "pending", "approval", "signed", "outdated")


def dump_manifest(campaign: str, entries: dict[str, Entry], hashes: dict[str, str], strays: list[str]) -> str:
    """`strays` are files that no step has any more, but that stay because a person edited them."""
    listed = [
        {
            "path": path,
            "hash": hashes[path],
            "step": name or None,
            "approval": "pending" if path in entry.pending else entry.approval,
            "signed": entry.signed and path not in entry.pending,
            "outdated": entry.outdated and path not in entry.pending,
        }
        for name, entry in entries.items()
        for path in (*entry.files, *entry.pending)
    ]
    listed += [
        {"path": path, "hash": hashes[path], "step": None, "approval": _STRAY, "signed": False, "outdated": True}
        for path in strays
    ]
    steps = {
        name: {key: value for key, value in to_plain(entry).items() if key not in _PER_FILE}
        for name, entry in entries.items()
    }
    index = steps.pop(NO_STEP, {}).get("made_from")
    data = {"version": FORMAT_VERSION, "campaign": campaign, "files": listed, "steps": steps, "index": index}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def parse_manifest(text: str, file: str) -> tuple[dict[str, Entry], dict[str, str]]:
    """The entries by step and the hashes by path. Raises ValueError if the text is not a manifest."""
    try:
        data = json.loads(text)
        refuse_newer(data["version"], file)
        steps = {**data["steps"], NO_STEP: {"made_from": data["index"] or ""}}
        hashes = {}
        for listed in data["files"]:
            hashes[str(listed["path"])] = str(listed["hash"])
            if listed["approval"] == _STRAY:
                continue
            values = steps[listed["step"] or NO_STEP]
            values.setdefault("pending" if listed["approval"] == "pending" else "files", []).append(str(listed["path"]))
            if listed["approval"] != "pending":
                values |= {
                    "approval": listed["approval"],
                    "outdated": listed["outdated"],
                    "signed": listed.get("signed", False),
                }
        return {name: _entry(values) for name, values in steps.items()}, hashes
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not a manifest") from error


def _entry(values: dict[str, Any]) -> Entry:
    known: dict[str, Any] = values | {key: tuple(values.get(key, ())) for key in ("files", "pending")}
    if not all(isinstance(value, type(getattr(_BLANK, key))) for key, value in known.items()):
        raise TypeError("a value is of the wrong kind")
    return Entry(**known)
