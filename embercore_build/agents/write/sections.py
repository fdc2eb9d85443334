"""Reads the sections in a model's reply, and keeps only what the sources back."""

from __future__ import annotations

from collections.abc import Mapping

from embercore_build.agents.write.copy_replies import as_lines, as_text, one_line, tidy
from embercore_build.campaign.catalog.sections import SECTIONS, Section, is_featured
from embercore_build.campaign.draft import Draft
from embercore_build.campaign.readers.strict_yaml import Data
from embercore_build.checks.passages import Copy
from embercore_build.checks.sections import Backing
from embercore_build.checks.standard import Standard

Item = dict[str, Data]
_QUOTES = {'"': '"', "“": "”", "„": "“", "«": "»", "「": "」"}
# A model may only repeat these from the material.
_ADDRESSES = ("image", "cta_url")


def with_sections(
    draft: Draft, reply: Mapping[str, object], present: Draft | None, standard: Standard, *, small: bool
) -> Draft:
    """The step's sections come after the other fields, in its order. One that came to nothing is left out."""
    backing = Backing(Copy(draft, standard, standard.values), is_wary=small)
    fields, earlier = draft.fields, present.fields if present else {}
    found = {name: value for name, value in fields.items() if name not in standard.sections}
    for name in standard.sections:
        if name not in SECTIONS:
            value = fields.get(name)
        elif name not in reply:
            value = earlier.get(name)
        else:
            value = [*_items(SECTIONS[name], reply[name], _given(earlier.get(name)), backing, standard)]
        if value:
            found[name] = value
    return Draft(found, draft.body)


def _given(value: object) -> list[Item]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _items(section: Section, value: object, earlier: list[Item], backing: Backing, standard: Standard) -> list[Item]:
    given, first = _given(value), section.keys[0]
    items: list[Item] = []
    for index, reply in enumerate(given):
        item = {key: text for key in section.keys if (text := _value(key, reply, standard))}
        in_its_place = earlier[index] if len(earlier) == len(given) else {}
        before = next((other for other in earlier if other.get(first) == item.get(first)), in_its_place)
        for key, backs in (*((key, backing.names) for key in _ADDRESSES), ("role", backing.says)):
            if key in item and not backs(str(item[key])) and all(item[key] != old.get(key) for old in earlier):
                del item[key]
        # What a person added outlasts a reply that has no word on it. A face stays with its name.
        if before.get("name") == item.get("name"):
            item |= {key: text for key, text in before.items() if key not in reply or key in _ADDRESSES} | item
        if "image" not in item:
            item.pop("alt", None)
        # Nor is a person's own figure or testimonial ours to remove. The checks speak of it.
        unsourced = backing.unsourced(section.name, item)
        is_backed = not unsourced or any(all(old.get(key) == item.get(key) for key in unsourced) for old in earlier)
        if is_backed and item.keys() >= set(section.required) and item not in items:
            items.append(item)
    return items


def _value(key: str, reply: Item, standard: Standard) -> Data:
    if key == "featured":
        return "true" if is_featured(reply) else ""
    if key == "points":
        return [tidy(line, standard) for line in as_lines(reply.get(key))]
    text = as_text(reply.get(key))
    if key == "quote" and len(text) > 2 and _QUOTES.get(text[0]) == text[-1] and text[0] not in text[1:-1]:
        text = text[1:-1].strip()
    return tidy(text if key in ("text", "quote") else one_line(text), standard)
