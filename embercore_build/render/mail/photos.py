"""A picture's size as it is shown, and a copy of it that is fit for mail."""

from __future__ import annotations

import io
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

# Twice an email's width, for sharp screens.
WIDEST = 1200
_ORIENTATION = 0x0112
_ON_ITS_SIDE = (5, 6, 7, 8)
_UNREADABLE = (OSError, ValueError, SyntaxError)


def image_size(data: bytes) -> tuple[int, int] | None:
    """Width and height once it is upright. Outlook shows an image at full size unless told its width."""
    image = _opened(data)
    if image is None:
        return None
    return (image.height, image.width) if _orientation(image) in _ON_ITS_SIDE else image.size


@lru_cache(maxsize=8)
def for_mail(data: bytes) -> bytes | None:
    """Upright, since some mail clients ignore EXIF, and no wider than needed. None if it is right as it is."""
    from PIL import ImageOps

    image, size = _opened(data), image_size(data)
    # A phone's JPEG with a depth map is an MPO.
    if not image or not size or image.format not in ("JPEG", "MPO", "PNG"):
        return None
    is_turned, is_png = _orientation(image) != 1, image.format == "PNG"
    if not (is_turned or size[0] > WIDEST) or (is_png and getattr(image, "is_animated", False)):
        return None
    with suppress(*_UNREADABLE):
        image.draft(None, (WIDEST, WIDEST))
        upright = ImageOps.exif_transpose(image)
        profile = upright.info.get("icc_profile")
        upright = upright.convert("RGBA") if is_png and upright.mode not in ("RGB", "L") else upright
        upright.thumbnail((WIDEST, upright.height))
        # Where a photo was taken is not for a mailing list.
        upright.info.clear()
        stream = io.BytesIO()
        upright.save(stream, "PNG" if is_png else "JPEG", quality=85, icc_profile=profile)
        return stream.getvalue() if is_turned or stream.tell() < len(data) else None
    return None


def _opened(data: bytes) -> Image | None:
    from PIL import Image

    # Pillow warns of a hundred megapixels, which a phone takes, and refuses what no camera does.
    with suppress(*_UNREADABLE, Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        return Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP", "AVIF"))
    return None


def _orientation(image: Image) -> int:
    with suppress(*_UNREADABLE):
        return int(image.getexif().get(_ORIENTATION) or 1)
    return 1
