"""The fields of each type of copy: what a model is told about them, and the schema of its answer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from embercore_build.checks.lengths import limit_of
from embercore_build.checks.standard import Standard

# A small model writes the body in parts.
BODY_PARTS = ("body", "sections", "what_it_costs")
GOOGLE_FIELDS = ("headlines", "descriptions", "paths")
META_FIELDS = ("meta_headline", "meta_description", "variants")
# A small model is asked for variants under these fixed labels, as it cannot think of its own.
VARIANT_LABELS = ("shorter", "question")
_WORDS_IN_A_SMALL_PARAGRAPH = 35
_MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?[€円]")
_LABELLED = ("label", "text")
_ANSWERED = ("question", "answer")
_HEADED = ("heading", "text")


@dataclass(frozen=True)
class Field:
    """Text, or with `count` a list of texts, or with `keys` too a list of pairs."""

    name: str
    hint: str
    count: tuple[int, int] | None = None
    keys: tuple[str, str] | None = None
    # Whether a reply without it is no answer.
    is_essential: bool = False


def fields_of(standard: Standard, platform: str, *, small: bool, revising: bool = False) -> tuple[Field, ...]:
    """What to ask for, in the order of writing. Free Markdown has no fields."""
    if standard.type is None:
        return ()
    fields = _small_fields(standard, platform) if small else _full_fields(standard, platform)
    if small and revising:
        # A text that exists has a shape of its own, which fixed counts of paragraphs would break.
        whole = [field for field in _full_fields(standard, platform) if field.name == "body"]
        kept = [field for field in fields if field.name not in BODY_PARTS]
        fields = [replace(field, count=(field.count[0], 15)) if field.count else field for field in kept] + whole
    if standard.type == "ad":
        unwanted = {"google": (*META_FIELDS, "body"), "meta": GOOGLE_FIELDS}.get(platform, ())
        fields = [field for field in fields if field.name not in unwanted]
    return tuple(fields)


def platform_of(standard: Standard, named_in_draft: object = None) -> str:
    """Where a post or an ad goes. It is "" for other copy, and for an ad on both networks."""
    platform = standard.constraints.platform or ""
    if standard.type == "ad":
        return "meta" if platform in ("meta", "facebook", "instagram") else "google" if platform == "google" else ""
    if standard.type != "social":
        return ""
    named = platform or str(named_in_draft or "").strip().lower()
    posts = ("bluesky", "mastodon", "threads", "linkedin", "instagram", "facebook")
    return named if named in posts else "facebook" if named == "meta" else "x"


def schema_of(fields: Iterable[Field]) -> dict[str, Any]:
    return object_schema({field.name: _field_schema(field) for field in fields})


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    # Strict providers want every property required and no others allowed.
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def describe(fields: Iterable[Field]) -> str:
    return "\n".join(f"- {field.name}: {field.hint}" for field in fields)


def _field_schema(field: Field) -> dict[str, Any]:
    if field.count is None:
        return {"type": "string"}
    item = object_schema({key: {"type": "string"} for key in field.keys}) if field.keys else {"type": "string"}
    return {"type": "array", "items": item, "minItems": field.count[0], "maxItems": field.count[1]}


def _body(hint: str, count: tuple[int, int] | None = None) -> Field:
    return Field("body", hint, count, is_essential=True)


def _full_fields(standard: Standard, platform: str) -> list[Field]:
    def limit(key: str) -> str:
        return f"at most {limit_of(key, standard.rules.limits)} characters"

    subject = Field("subject", "the subject line", is_essential=True)
    preheader = Field("preheader", "the preview text, 40 to 90 characters")
    description = Field("description", "for search results, at most 155 characters")
    button = [
        Field("cta_text", "the words on the button"),
        Field("cta_url", 'where the button leads: a link or placeholder from the material, or "" if it has none'),
    ]
    match standard.type:
        case "blog":
            body = _body("the post, with second-level headings and without its title")
            return [Field("title", "the post's title", is_essential=True), description, body]
        case "email":
            body = _body("the message, without the headline, the button or a footer, which the layout adds")
            return [subject, preheader, Field("headline", "the heading above the message"), body, *button]
        case "social":
            post = f"{limit(platform)}, spaces included"
            return [
                _body(f"the post for {platform}, {post}. For a thread, put a line of --- between posts that long"),
                Field("variants", f"two other single posts, each with a short label and {post}", (0, 5), _LABELLED),
            ]
        case "headline":
            return [_body("the headlines, one in each item", (1, 50))]
        case "ad":
            return [
                Field("headlines", f"8 to 12 Google headlines, each {limit('google_headline')}", (3, 15), None, True),
                Field("descriptions", f"4 Google descriptions, each {limit('google_description')}", (2, 4), None, True),
                Field("paths", f"2 words for the link shown, each {limit('google_path')}, no spaces", (0, 2)),
                _body(f"Meta's primary text, {limit('meta_primary_text')}"),
                Field("meta_headline", limit("meta_headline")),
                Field("meta_description", limit("meta_description")),
                Field("variants", "two other primary texts as short, each with a short label", (0, 5), _LABELLED),
            ]
        case "landing-page":
            return [
                Field("title", "for the browser tab and search results, at most 60 characters"),
                description,
                Field("headline", "the first thing on the page", is_essential=True),
                Field("subheadline", "one or two sentences below it"),
                _body("the sections, each under a second-level heading, without the hero or the questions"),
                Field("questions", "three to five, each with its answer", (0, 12), _ANSWERED),
                *button,
            ]
        case _:
            body = _body("the intro, then each section under a second-level heading. No footer")
            optional = replace(button[0], hint='the words on the button, or "" if no single action stands out')
            return [subject, preheader, Field("headline", "the edition's heading"), body, optional, button[1]]


def _small_fields(standard: Standard, platform: str) -> list[Field]:
    """A small model cannot count characters or keep to a layout, so it gets few words and lists of fixed length."""
    constraints = standard.constraints
    needed = -(-(constraints.min_words or 0) // _WORDS_IN_A_SMALL_PARAGRAPH)

    def sections(usual: int, hint: str, spare: int = 0) -> Field:
        count = min(max(usual, needed - 1), 10)
        return Field(
            "sections", f"{hint}, each with a heading and a text of two sentences", (count, count + spare), _HEADED
        )

    subject = Field("subject", "subject line, 6 words", is_essential=True)
    preheader = Field("preheader", "one short sentence")
    description = Field("description", "one short sentence")
    # With no example it promises a free trial. In another language it would copy an English one.
    is_english = (standard.locale or "en").lower().startswith("en")
    example = ", such as Learn more" if is_english else ""
    button = [] if constraints.cta_text else [Field("cta_text", f"2 words for a button{example}")]
    match standard.type:
        case "blog":
            title = Field("title", "8 words", is_essential=True)
            return [
                title,
                description,
                _body("two opening sentences about the reader's problem"),
                sections(2, "benefits"),
            ]
        case "email":
            count = min(max(2, needed), 10)
            prices = [value for value in standard.facts.values() if _MONEY.search(value)]
            sentence = "a whole sentence, such as It costs" if is_english else "one short sentence with the price,"
            cost = [Field("what_it_costs", f"{sentence} {prices[0]}.")] if len(prices) == 1 else []
            body = _body("short paragraphs: what is new, and how it helps", (count, count + 1))
            return [subject, preheader, Field("headline", "the main benefit, 6 words"), body, *cost, *button]
        case "social":
            is_long = limit_of(platform, standard.rules.limits) > 1000
            body = _body("the post, three sentences" if is_long else "the post, one sentence of 20 words")
            return [
                body,
                Field("shorter", "the same news in 10 words"),
                Field("question", "a short question for the reader"),
            ]
        case "headline":
            return [_body("5 headlines of 6 words each", (5, 5))]
        case "ad":
            return [
                Field("headlines", "3 slogans of only 2 or 3 words each", (3, 3), None, True),
                Field("descriptions", "2 sentences of only 8 words each", (2, 2), None, True),
                Field("meta_headline", "4 words"),
                _body("one sentence of 12 words"),
                *([] if platform == "google" else [Field("question", "a short question for the reader")]),
            ]
        case "landing-page":
            return [
                Field("title", "the product's name"),
                description,
                Field("headline", "the main benefit, 6 words", is_essential=True),
                Field("subheadline", "who it is for, one sentence"),
                replace(sections(2, "benefits"), is_essential=True),
                Field("questions", "2 customer questions, each with a short answer from the brief", (2, 2), _ANSWERED),
                *button,
            ]
        case _:
            items = sections(1, "one for each piece of news above and no more", spare=2)
            return [subject, preheader, _body("one opening sentence"), items]
