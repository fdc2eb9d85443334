"""A step's recipe: one list of named ingredients that gives both its hash and the reason shown when it changes.

Records store these names and hashes. A change to either would make every released campaign stale.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache

from embercore_build.agents.prompt_files import prompt_files
from embercore_build.campaign import placeholders
from embercore_build.campaign.expansion import ExpandedStep, names_used
from embercore_build.campaign.loader import Campaign
from embercore_build.campaign.plan import is_writing
from embercore_build.files import digest

Recipe = dict[str, str]
BRIEF = "brief.md"
_DRAFTS = "drafts/"
_CONTEXT = "context "
_MOST_CHANGES_SHOWN = 3


def recipe_of(campaign: Campaign, step: ExpandedStep, drafts: Mapping[str, str]) -> Recipe:
    """`drafts` are those of the step's feeds. Empty ingredients are left out, so a new plan key changes no recipe."""
    return {name: _hash(text) for name, text in _ingredients(campaign, step, drafts) if text}


@lru_cache(maxsize=256)
def _hash(text: str) -> str:
    return digest(text.replace("\u00a0", " ").strip())[7:39]


def _ingredients(campaign: Campaign, step: ExpandedStep, drafts: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    yield "type", step.type
    yield "locale", step.locale
    yield "model", campaign.models.named_in_plan(step)
    for name in step.feeds:
        yield f"{_DRAFTS}{campaign.steps[name].slug}.md", drafts[name]
    translates = step.translation_of is not None
    own_prompts = prompt_files(step.agent, step.type, translation=translates) if is_writing(step) else ("layout.md",)
    for name in own_prompts:
        yield f"templates/prompts/{name}", campaign.prompt_overrides.get(name)
    if translates:
        return
    planned = step.planned
    yield "agent", step.agent
    yield "prompt", planned.prompt
    if not is_writing(step):
        yield "content", json.dumps(dict(step.content), sort_keys=True) if step.content else None
        yield "assets", "\n".join(asset.path for asset in step.assets)
        return
    yield "tone", planned.tone
    yield "audience", planned.audience
    for name, value in vars(step.constraints).items():
        yield name, value and (value if isinstance(value, str) else json.dumps(value))
    yield BRIEF, campaign.brief.prose
    yield "the brand's voice", campaign.rules.voice
    for name, text in inputs_of(campaign, step).items():
        yield f"the input {name}", text
    for name in step.context:
        yield _CONTEXT + name, campaign.context[name]
    for subject, text in guides_of(campaign, step).items():
        yield f"guides/{subject}.md", text


def inputs_of(campaign: Campaign, step: ExpandedStep) -> dict[str, str]:
    """The inputs that reach a writing step's model."""
    values = {**campaign.inputs, **step.values}
    if not values:
        return {}
    named = {*names_used(step.planned), *placeholders.names_in(campaign.brief.prose)}
    return {name: values[name] for name in sorted(named & values.keys())} | unnamed_inputs(campaign, step)


def unnamed_inputs(campaign: Campaign, step: ExpandedStep) -> dict[str, str]:
    """Inputs that no placeholder brings in, and without which the model could not tell what is wanted."""
    found = {name: campaign.inputs[name] for name in campaign.loose_inputs}
    if step.values and not step.follows:
        named = names_used(step.planned)
        # A row's other columns may be private, so they are sent only when the step names none.
        if isinstance(step.for_each, Mapping) or not named & step.values.keys():
            found |= {name: text for name, text in step.values.items() if name not in named and name != "locale"}
    return {name: found[name] for name in sorted(found) if found[name]}


def guides_of(campaign: Campaign, step: ExpandedStep) -> dict[str, str]:
    platform = step.constraints.platform or ("x" if step.type == "social" else None)
    return {name: campaign.guides[name] for name in (step.type, platform) if name and name in campaign.guides}


def fingerprint(recipe: Recipe) -> str:
    """Renaming a dependency or a context file changes no text, so their names are left out."""
    pairs = sorted(("" if name.startswith((_DRAFTS, _CONTEXT)) else name, found) for name, found in recipe.items())
    return digest(json.dumps(pairs))


def is_same(one: Recipe, other: Recipe) -> bool:
    return one == other or fingerprint(one) == fingerprint(other)


def changes(before: Recipe, after: Recipe) -> tuple[str, ...]:
    changed = [name for name in {**after, **before} if before.get(name) != after.get(name)]
    changed.sort(key=lambda name: name != BRIEF)
    return tuple(f"{name.removeprefix(_CONTEXT)} changed" for name in changed)


def in_short(reasons: tuple[str, ...]) -> str:
    more = len(reasons) - _MOST_CHANGES_SHOWN
    return ", ".join(reasons[:_MOST_CHANGES_SHOWN]) + (f" and {more} more" if more > 0 else "")
