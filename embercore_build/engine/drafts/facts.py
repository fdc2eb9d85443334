"""Facts over time: the values that they used to have, and changes in which nothing else changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from embercore_build.campaign.draft import finish
from embercore_build.errors import CampaignError
from embercore_build.store.records import Record
from embercore_build.text import placeholders


def remembering(seen: Mapping[str, list[str]], values: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    merged = {name: list(known) for name, known in seen.items()}
    for name, value in values:
        if value not in merged.setdefault(name, []):
            merged[name].append(value)
    return merged


def former_values(record: Record, facts: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    versions = (version for version in (record.written, record.approved) if version)
    seen = remembering(record.seen_facts, (pair for version in versions for pair in version.facts.items()))
    current = set(facts.values())
    former = {
        name: tuple(value for value in values if value not in current and value not in record.accepted.get(name, ()))
        for name, values in seen.items()
        if name in facts
    }
    return {name: values for name, values in former.items() if values}


def values_used(text: str, values: Mapping[str, str]) -> dict[str, str]:
    return {name: values[name] for name in sorted(set(placeholders.names_in(text))) if name in values}


def finished_or_as_is(text: str, values: Mapping[str, str]) -> str:
    """For a text that is only shown or compared, whose front matter may be past reading."""
    try:
        return finish(text, values)
    except CampaignError:
        return text


@dataclass(frozen=True)
class FactChange:
    name: str
    before: str
    after: str
    places: int


def fact_changes(text: str, before: Mapping[str, str], after: Mapping[str, str]) -> tuple[FactChange, ...]:
    places = Counter(placeholders.names_in(text))
    return tuple(
        FactChange(name, before[name], after[name], places[name])
        for name in after
        if name in before and before[name] != after[name]
    )


def describe(changes: Iterable[FactChange], other_changes: int = 0) -> str:
    """Such as "price: $29 -> $34 in 7 places, nothing else changed"."""
    places: Counter[tuple[str, str, str]] = Counter()
    for change in changes:
        places[change.name, change.before, change.after] += change.places
    listed = "; ".join(
        f"{name}: {before} -> {after} in {count} place{'' if count == 1 else 's'}"
        for (name, before, after), count in places.items()
    )
    if other_changes:
        return f"{listed}; {other_changes} step{' has' if other_changes == 1 else 's have'} other changes to read"
    return f"{listed}, nothing else changed"
