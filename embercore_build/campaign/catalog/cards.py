"""The shapes of an image card, and which of them each platform shows best."""

from __future__ import annotations

import posixpath

SHAPES = {"link": (1200, 630), "square": (1080, 1080), "portrait": (1080, 1350), "story": (1080, 1920)}
_BY_PLATFORM = {
    "instagram": "portrait",
    "threads": "portrait",
    "facebook": "square",
    "linkedin": "square",
    "meta": "square",
}


def shape_for(platform: str) -> str:
    return _BY_PLATFORM.get(platform, "link")


def shape_of(path: str) -> str | None:
    """A card's file is named for its shape."""
    stem, extension = posixpath.splitext(posixpath.basename(path).lower())
    return stem if stem in SHAPES and extension == ".png" else None
