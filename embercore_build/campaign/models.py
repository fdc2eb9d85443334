"""Which model a campaign names for each job: tiers, agents' defaults, prices and budgets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec import Struct

from embercore_build import limits
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.campaign.plan.model import AGENTS, Plan, Price, Step, key_line
from embercore_build.errors import Finding, suggest

_USUAL_TIERS = ("fast", "strong")
_NO_JUDGE = ("off", "false", "no", "none")
_LONGEST_CHAIN = 10


class ModelSettings(Struct, frozen=True):
    plan: Plan
    # The workspace's keys are a subset of a plan's.
    workspace: Plan

    @property
    def prices(self) -> Mapping[str, Price]:
        return {**self.workspace.prices, **self.plan.prices}

    def resolve(self, name: str | None) -> str | None:
        """The model behind a tier; any other name as it is."""
        return _through({**self.workspace.models, **self.plan.models}, name)

    def named_in_plan(self, step: Step) -> str | None:
        """The model's part in a recipe. What a workspace's tier stands for is not in the plan, so it does not count."""
        return _through(self.plan.models, step.model or _default(self.plan, step.agent))

    def for_step(self, step: Step) -> str | None:
        return self.resolve(step.model or self.for_agent(step.agent))

    def for_agent(self, agent: str) -> str | None:
        return self.resolve(_default(self.plan, agent) or _default(self.workspace, agent))

    def escalation(self, step: Step) -> str | None:
        return self.resolve(step.escalate or self.plan.escalate or self.workspace.escalate)

    def judge(self, step: ExpandedStep) -> str | None:
        """The model that traces its claims. The plan's own is for copy, and not for the team's notes."""
        named = step.claims or (self.plan.claims if step.kind.is_copy else None)
        return self.resolve(named) if named and step.kind.is_writing and named.lower() not in _NO_JUDGE else None

    def mistakes(self, file: str, workspace_file: str = "embercore.yaml") -> Iterator[Finding]:
        tiers = {**self.workspace.models, **self.plan.models}
        reported: set[str] = set()
        resolved: dict[str, str] = {}
        for key, name, place in self._named(file, workspace_file):
            model = resolved[name] = resolved.get(name) or _through(tiers, name) or name
            if key == "claims" and model.lower() == "local":
                message = (
                    "The embedded model cannot trace claims. Name a hosted model or one of Ollama's, or remove this."
                )
                yield Finding("error", "wrong-value", message, *place)
            if key == "claims" and model.lower() in _NO_JUDGE:
                continue
            if model in reported or len(reported) >= limits.FINDINGS_IN_A_FILE:
                continue
            if model in tiers and tiers[model] != model:
                message = f'The tier "{model}" leads only to other tiers. Give it a model, such as PROVIDER/MODEL.'
            # Every model's name has a digit, a dash or a slash, so a bare word can only be meant as a tier.
            elif model.isalpha() and model != "local" and (tiers or model in _USUAL_TIERS):
                advice = (
                    suggest(model, list(tiers)[:100]) or f' Define it, as in "models: {{{model}: PROVIDER/MODEL}}".'
                )
                message = f'There is no tier "{model}".{advice}'
            else:
                continue
            reported.add(model)
            yield Finding("error", "unknown-tier", message, *place)

    def _named(self, file: str, workspace_file: str) -> Iterator[tuple[str, str, tuple[str, int]]]:
        """Every model or tier that this campaign may use, with its key and where it is named."""
        for plan, where in ((self.plan, file), (self.workspace, workspace_file)):
            defaults = {f"models.{key}": name for key, name in plan.models.items() if key.capitalize() in AGENTS}
            for key, name in {
                "model": plan.model,
                "escalate": plan.escalate,
                "claims": plan.claims,
                **defaults,
            }.items():
                if name:
                    yield key, name, (where, plan.lines.get(key, 1))
        for step in self.plan.steps:
            for key in ("model", "escalate", "reviewer", "claims"):
                if name := getattr(step, key):
                    yield key, name, (file, key_line(step, key) or 1)


def _default(plan: Plan, agent: str) -> str | None:
    return next((name for key, name in plan.models.items() if key.casefold() == agent.casefold()), plan.model)


def _through(tiers: Mapping[str, str], name: str | None) -> str | None:
    for _ in range(_LONGEST_CHAIN):
        if name is None or name not in tiers:
            break
        name = tiers[name]
    return name
