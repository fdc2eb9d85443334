"""What a Hephaestus step will make, as far as the plan alone can tell: its type, formats and paths."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from embercore_build.campaign.plan.model import DELIVERABLE_FORMATS, DELIVERABLE_TYPES
from embercore_build.errors import suggest

BUNDLED_TEMPLATES = {
    "email-basic": "email-html",
    "newsletter-standard": "newsletter-html",
    "landing-standard": "landing-page",
    "blog-standard": "blog-post",
    "social-standard": "social-pack",
    "social-thread": "social-pack",
    "kit-cover": "campaign-kit",
}

WARNING_CODES = {
    "gmail-clip": "An email is large enough for Gmail to cut it off.",
    "no-unsubscribe": "An email has no unsubscribe link.",
    "no-address": "An email has no postal address.",
    "no-subject": "An email has no subject.",
    "no-alt-text": "An image has no alt text.",
    "empty-link": "A link or button leads nowhere.",
    "unsafe-link": "A link was left out because its address is not a web, mail or phone address.",
    "local-image": "An email or a Buffer file points at a local image, and the brand has no asset_base_url.",
    "svg-in-email": "An email has an SVG image, which Gmail and Outlook do not show.",
    "remote-image": "A page loads an image from another site.",
    "bad-brand-value": "A brand value could not be used, so the default was.",
    "untranslated-label": "An email says Unsubscribe in English, because its language has no bundled word.",
    "unused-copy": "Approved copy has no place in the deliverable.",
    "unused-content": "A key under content has no place in the deliverable.",
    "removed-html": "HTML that is not on the allow-list was removed from the copy.",
    "html-as-text": "HTML typed in Markdown copy is shown to readers as text.",
    "post-too-long": "A post or an ad's text is over its platform's limit.",
    "incomplete-ad": "A Google ad has too few or too many headlines, descriptions or paths.",
    "spreadsheet-formula": "A CSV cell got an apostrophe so that spreadsheets do not run it as a formula.",
    "layout-fallback": "A layout could not be used as written, so the default filled in.",
}

EMAIL_TYPES = ("email-html", "newsletter-html")
EXTENSIONS = {"html": "html", "markdown": "md", "plaintext": "txt", "json": "json"}
_FORMATS = {"htm": "html", "markdown": "markdown", "text": "plaintext"} | {ext: f for f, ext in EXTENSIONS.items()}
_TEMPLATE_SUFFIXES = (".j2", ".jinja", ".jinja2")
_MADE_FROM = {
    "email": "email-html",
    "newsletter": "newsletter-html",
    "landing-page": "landing-page",
    "blog": "blog-post",
    "social": "social-pack",
    "ad": "social-pack",
}
_EXTRA_FORMATS: dict[str | None, tuple[str, ...]] = {
    "email-html": ("eml",),
    "newsletter-html": ("eml",),
    "social-pack": ("csv",),
}


@dataclass(frozen=True)
class Output:
    """`format` is one of the four formats, "folder", or else the file's extension."""

    path: str
    format: str


def infer_type(template: str | None, dependency_types: Sequence[str | None]) -> str | None:
    bundled = BUNDLED_TEMPLATES.get(template_stem(template or ""))
    if bundled:
        return bundled
    # "landing-page" names copy too, so alone it does not call for a kit.
    if any(kind in DELIVERABLE_TYPES and kind not in _MADE_FROM for kind in dependency_types):
        return "campaign-kit"
    made = {_MADE_FROM[kind] for kind in dependency_types if kind in _MADE_FROM}
    return made.pop() if len(made) == 1 else None


def template_stem(template: str) -> str:
    return posixpath.splitext(_without_jinja_suffix(template))[0]


def template_format(template: str) -> str | None:
    """The format that a template's file name promises, if it has an extension."""
    return _format_of(_without_jinja_suffix(template))


def _without_jinja_suffix(template: str) -> str:
    stem, suffix = posixpath.splitext(template)
    return stem if suffix.lower() in _TEMPLATE_SUFFIXES else template


def _format_of(path: str) -> str | None:
    extension = posixpath.splitext(path)[1][1:].lower()
    return _FORMATS.get(extension, extension) or None


def planned_outputs(
    slug: str, type: str | None, template: str | None, format: str | None, outputs: Sequence[str]
) -> tuple[str, ...]:
    """Paths under out/, the main one first; a folder ends in "/". Raises ValueError for what makes no sense."""
    return tuple(output.path for output in resolve_outputs(slug, type, template, format, outputs))


def resolve_outputs(
    slug: str, type: str | None, template: str | None, format: str | None, outputs: Sequence[str]
) -> tuple[Output, ...]:
    if type is not None and type not in DELIVERABLE_TYPES:
        raise ValueError(f'"{type}" is not a type of deliverable.{suggest(type, DELIVERABLE_TYPES)}')
    if format is not None and format not in DELIVERABLE_FORMATS:
        raise ValueError(f'"{format}" is not a format.{suggest(format, DELIVERABLE_FORMATS)}')
    made_by_template = BUNDLED_TEMPLATES.get(template_stem(template or ""))
    if type and made_by_template and made_by_template != type:
        raise ValueError(f'The template "{template}" makes {made_by_template}, not {type}. Remove one of the two.')
    if type == "campaign-kit":
        return _kit_outputs(slug, format, outputs)

    default = format or _default_format(type, template)
    extension = EXTENSIONS.get(default, default)
    paths = [path if _format_of(path) else f"{path.rstrip('/')}.{extension}" for path in outputs]
    named = [Output(path, _format_of(path) or default) for path in paths or [f"{slug}.{extension}"]]
    usual = (*DELIVERABLE_FORMATS, *_EXTRA_FORMATS.get(type, ()))
    for output in named:
        if output.format not in (*usual, template_format(template or "")):
            choices = ", ".join(f".{EXTENSIONS.get(name, name)}" for name in usual)
            raise ValueError(f'"{output.path}" is no format for {type or "a document"}. End it in one of: {choices}.')
    if format and all(output.format != format for output in named):
        raise ValueError(f'The format is {format}, but no output ends in ".{extension}". Remove one of the two.')
    return tuple(dict.fromkeys([*named, *_siblings(type, named)]))


def _default_format(type: str | None, template: str | None) -> str:
    promised = template_format(template or "")
    if promised:
        return promised
    if template_stem(template or "") == "social-thread":
        return "plaintext"
    return "markdown" if type in ("blog-post", "social-pack") or not (type or template) else "html"


def _siblings(type: str | None, named: list[Output]) -> list[Output]:
    formats = {output.format for output in named}
    if type in EMAIL_TYPES and "html" in formats:
        stem = posixpath.splitext(next(output.path for output in named if output.format == "html"))[0]
        parts = [Output(f"{stem}.txt", "plaintext"), Output(f"{stem}.eml", "eml")]
        return [part for part in parts if part.format not in formats]
    if type == "social-pack" and "csv" not in formats:
        # One CSV file a channel, and only the copy knows the channels.
        return [Output(posixpath.splitext(named[0].path)[0] + "/", "folder")]
    return []


def _kit_outputs(slug: str, format: str | None, outputs: Sequence[str]) -> tuple[Output, ...]:
    if format not in (None, "html"):
        raise ValueError(f"A campaign-kit is a folder and a zip file, so it cannot be {format}. Remove the format.")
    for path in outputs:
        if _format_of(path) not in (None, "zip"):
            raise ValueError(f'A campaign-kit is a folder and a zip file, so it cannot be "{path}". End it in .zip.')
    archives = [path for path in outputs if _format_of(path)]
    folders = [path.rstrip("/") for path in outputs if not _format_of(path)]
    stem = posixpath.splitext(archives[0])[0] if archives else folders[0] if folders else slug
    planned = [Output(path, "zip") for path in archives or [f"{stem}.zip"]]
    return tuple(dict.fromkeys([*planned, *(Output(f"{folder}/", "folder") for folder in folders or [stem])]))
