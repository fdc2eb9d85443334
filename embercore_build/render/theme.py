"""A brand's colours and font, checked, and worked out into a light and a dark palette that stay readable."""

from __future__ import annotations

import colorsys
import re

from embercore_build.campaign.brand.model import BrandKit
from embercore_build.render.links import Warn

DEFAULT_PRIMARY = "#2b4bdb"
_WHITE, _BLACK, _INK, _NIGHT = "#ffffff", "#000000", "#16181d", "#111317"
# WCAG AA asks for 4.5. The margin covers tools that round differently.
_READABLE = 4.55
_COLOUR = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})")
_FONT_NAME = re.compile(r"""\s*+(["']?)(\w[\w .-]{0,60})\1\s*+""")
_GENERIC_FONTS = ("serif", "sans-serif", "monospace", "cursive")
_SYSTEM_FONTS = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"


def theme_of(brand: BrandKit, warn: Warn) -> dict[str, object]:
    """Every value is safe to write into CSS as it is."""
    primary = _colour(brand.primary_color, "primary_color", warn) or DEFAULT_PRIMARY
    secondary = _colour(brand.secondary_color, "secondary_color", warn) or primary
    font = _font(brand.font_family, warn)
    return {
        "primary": primary,
        "secondary": secondary,
        "font": font,
        "outlook_font": "Georgia, serif" if font.endswith(", serif") else "Arial, sans-serif",
        "light": _light(primary, secondary),
        "dark": _dark(primary, secondary),
    }


def _light(primary: str, secondary: str) -> dict[str, str]:
    page, tint = mix("#f5f6f8", primary, 0.025), mix(_WHITE, primary, 0.07)
    darkest = min(page, tint, key=_luminance)
    link = _shaded(primary, darkest, _READABLE)
    return {
        "page": page,
        "surface": _WHITE,
        "tint": tint,
        "line": "#e1e4e9",
        "heading": _INK,
        "text": "#343a46",
        "muted": "#596170",
        "link": link,
        "button": primary,
        "on_button": text_on(primary),
        "button_edge": primary if contrast(primary, _WHITE) >= 1.3 else link,
        "accent": _shaded(secondary, _WHITE, 1.5),
    }


def _dark(primary: str, secondary: str) -> dict[str, str]:
    surface = "#1b1e24"
    button = _shaded(primary, surface, 2.6)
    tint = mix("#242832", button, 0.025)
    return {
        "page": _NIGHT,
        "surface": surface,
        "tint": tint,
        "line": "#343944",
        "heading": "#f6f7f9",
        "text": "#d5d9e0",
        "muted": "#aab1bd",
        "link": _shaded(primary, tint, 6),
        "button": button,
        "on_button": text_on(button),
        "button_edge": button,
        "accent": _shaded(secondary, surface, 3),
    }


def text_on(background: str) -> str:
    """White or near-black where they are readable. Failing both, one of pure black and white always is."""
    readable = (colour for colour in (_WHITE, _INK) if contrast(colour, background) >= _READABLE)
    return next(readable, max(_WHITE, _BLACK, key=lambda colour: contrast(colour, background)))


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def mix(base: str, added: str, share: float) -> str:
    return _hex(*(a + (b - a) * share for a, b in zip(_channels(base), _channels(added), strict=True)))


def _shaded(colour: str, background: str, ratio: float) -> str:
    """The nearest shade of the same hue that stands out from the background by this ratio."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    step = -0.02 if _luminance(background) > 0.18 else 0.02
    for _ in range(50):
        if contrast(colour, background) >= ratio:
            break
        lightness = min(1, max(0, lightness + step))
        colour = _hex(*colorsys.hls_to_rgb(hue, lightness, saturation))
    return colour


def _channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]


def _hex(*channels: float) -> str:
    return "#" + bytes(round(channel * 255) for channel in channels).hex()


def _luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _colour(value: str | None, key: str, warn: Warn) -> str | None:
    if not value:
        return None
    found = _COLOUR.fullmatch(str(value).strip().lower())
    if not found:
        warn("bad-brand-value", f"The brand's {key} is not a colour such as #FF6B35, so the default is used.")
        return None
    return "#" + (found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1]))


def _font(value: str | None, warn: Warn) -> str:
    if not value:
        return _SYSTEM_FONTS
    typed = str(value).strip().removesuffix(";").split(",")
    names = [name.strip() if name.strip() == "-apple-system" else _font_name(name) for name in typed if name.strip()]
    if not names or not all(names) or len(names) > 12:
        warn("bad-brand-value", "The brand's font_family is not a list such as Inter, sans-serif, so it is not used.")
        return _SYSTEM_FONTS
    if names[-1].lower() not in _GENERIC_FONTS:
        is_serif = re.search(r"(?<!sans-)serif|georgia|times|garamond|playfair|merriweather", names[0], re.IGNORECASE)
        names += ["Georgia", "serif"] if is_serif else ["Helvetica", "Arial", "sans-serif"]
    return ", ".join(dict.fromkeys(names))


def _font_name(typed: str) -> str:
    found = _FONT_NAME.fullmatch(typed)
    name = found[2].strip() if found else ""
    return name if re.fullmatch(r"[A-Za-z-]*", name) else f"'{name}'"
