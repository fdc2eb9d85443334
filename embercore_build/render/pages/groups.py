"""Gathers the instances of a `for_each` step (`post/berlin`, `post/paris`) under their step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from embercore_build.render.overview import StepOverview
from embercore_build.render.pages.parts import STATES, state_of


def group_name(step_name: str) -> str:
    return step_name.partition("/")[0]


def grouped(steps: Iterable[StepOverview]) -> dict[str, list[StepOverview]]:
    groups: dict[str, list[StepOverview]] = {}
    for step in steps:
        groups.setdefault(group_name(step.name), []).append(step)
    return groups


def tally(steps: Iterable[StepOverview]) -> dict[str, int]:
    """How many steps are in each state, the most urgent state first."""
    counts = Counter(map(state_of, steps))
    return {state: counts[state] for state in STATES if counts[state]}
