"""What a logo file looks like: its proportions, and whether it can be seen on a background."""

from __future__ import annotations

import io
import re
from collections import Counter
from functools import lru_cache

from msgspec import Struct

from embercore_build.render.design.colours import INK, WHITE, contrast, is_dark
from embercore_build.text.patterns import lazy_regex

_SAMPLE_PIXELS = 320
# The least contrast. A bright colour on white is seen sooner than a dark one on a dark ground.
_ON_LIGHT, _ON_DARK = 1.7, 2.7
# More of its outline than this, and a part that matters is gone, such as the name beside a coloured mark.
_MOST_LOST = 0.3
_NAMED_LIGHT = lazy_regex(r"(?<![a-z])(?:white|inverse|inverted|reversed)(?![a-z])[^/]*$", re.IGNORECASE)
_SVG_TAG = lazy_regex(r"<svg\b[^<>]*+>")
_SVG_PAINT = lazy_regex(
    r"""(?:fill|stroke|stop-color)\s*+[=:]\s*+["']?(#[0-9a-f]{6}|#[0-9a-f]{3}|white|black|currentcolor)\b""", re.I
)
_SVG_NAMES = {"white": WHITE, "black": INK, "currentcolor": INK}


class Look(Struct, frozen=True):
    size: tuple[float, float] | None
    # How much of its outline each colour has. Empty for a logo that brings its own background.
    outline: tuple[tuple[str, int], ...]

    def lost_on(self, background: str) -> float:
        least = _ON_DARK if is_dark(background) else _ON_LIGHT
        lost = sum(count for colour, count in self.outline if contrast(colour, background) < least)
        return lost / max(1, sum(count for _, count in self.outline))

    def plate_on(self, background: str) -> str:
        """The colour to put behind it, or "" if it shows as it is."""
        plate = min(WHITE, INK, key=self.lost_on)
        is_lost = self.lost_on(background) > _MOST_LOST
        return plate if is_lost and self.lost_on(plate) < self.lost_on(background) else ""


def guessed_look(address: str, *, is_for_dark: bool) -> Look:
    """For a logo on the web, which a build does not fetch."""
    return Look(None, ((WHITE if is_for_dark or _NAMED_LIGHT.search(address) else INK, 1),))


@lru_cache(maxsize=8)
def look_of(data: bytes, *, is_svg: bool) -> Look:
    return _svg_look(data.decode(errors="replace")) if is_svg else _raster_look(data)


def _raster_look(data: bytes) -> Look:
    from PIL import Image, ImageChops, ImageFilter, ImageOps

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return Look(None, ((INK, 1),))
    size = image.size
    image.thumbnail((_SAMPLE_PIXELS, _SAMPLE_PIXELS))
    solid = image.getchannel("A").point(lambda alpha: 255 * (alpha > 127))
    edge = ImageChops.subtract(solid, solid.filter(ImageFilter.MinFilter(3))).tobytes()
    pixels = image.convert("RGB").tobytes()
    colours = Counter(f"#{pixels[3 * at : 3 * at + 3].hex()}" for at, is_edge in enumerate(edge) if is_edge)
    return Look(size, tuple(colours.items()))


def _svg_look(text: str) -> Look:
    root = found[0] if (found := _SVG_TAG.search(text)) else ""
    number = r"(\d{1,9}(?:\.\d{1,12})?)"
    box = re.search(rf"""viewBox=["']\s*+\S+?[\s,]++\S+?[\s,]++{number}[\s,]++{number}""", root)
    sides = [re.search(rf"""\s{side}=["']{number}(?:px|pt|mm)?["']""", root) for side in ("width", "height")]
    given = [float(side[1]) for side in sides if side]
    width, height = given if len(given) == 2 else map(float, box.groups()) if box else (0, 0)
    paints = (_SVG_NAMES.get(paint.lower(), paint) for paint in _SVG_PAINT.findall(text))
    colours = Counter(paint if len(paint) == 7 else "#" + "".join(2 * digit for digit in paint[1:]) for paint in paints)
    return Look((width, height) if width and height else None, tuple(colours.items()) or ((INK, 1),))
