"""Names a locale's language for a model."""

from __future__ import annotations

import re

_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech", "da": "Danish",
    "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "et": "Estonian", "fa": "Persian",
    "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "lt": "Lithuanian", "lv": "Latvian",
    "ms": "Malay", "nb": "Norwegian", "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sl": "Slovenian", "sr": "Serbian", "sv": "Swedish",
    "sw": "Swahili", "ta": "Tamil", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu",
    "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip


def language_of(locale: str, *, small: bool) -> str:
    """A strong model also gets the tag, for regional spelling and usage."""
    name = _NAMES.get(locale.replace("_", "-").partition("-")[0].lower())
    if name is None:
        return f"the language of the locale {locale}"
    return name if small else f"{name} ({locale})"


def languages_named(text: str) -> list[str]:
    """The codes of those that an English text asks for, as in "also in German and French"."""
    codes = {name: code for code, name in reversed(_NAMES.items())}
    lists = re.findall(r"\b(?:in|into|to|[Ll]anguages?:?(?: are)?) ((?:(?:[A-Z][a-z]+|and|or)\b,? ?){1,30})", text)
    return [codes[word] for found in lists for word in re.findall(r"\w+", found) if word in codes]
