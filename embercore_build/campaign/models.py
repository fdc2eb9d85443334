"""Which model a campaign names for each job: tiers, agents' defaults, prices and budgets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from embercore_build.campaign.plan import Plan, Price, Step, key_line
from embercore_build.errors import Finding, suggest

_USUAL_TIERS = ("fast", "strong")


@dataclass(frozen=True)
class ModelSettings:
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

    def mistakes(self, file: str) -> Iterator[Finding]:
        tiers = {**self.workspace.models, **self.plan.models}
        named = [(name, 1) for name in (self.plan.model, self.plan.escalate, self.workspace.escalate)]
        for step in self.plan.steps:
            named += [(getattr(step, key), key_line(step, key) or 1) for key in ("model", "escalate", "reviewer")]
        for name, line in named:
            model = self.resolve(name)
            # Every model's name has a digit, a dash or a slash, so a bare word can only be meant as a tier.
            if model and model.isalpha() and model != "local" and (tiers or model in _USUAL_TIERS):
                advice = suggest(model, tiers) or f' Define it, as in "models: {{{model}: PROVIDER/MODEL}}".'
                yield Finding("error", "unknown-tier", f'There is no tier "{model}".{advice}', file, line)


def _default(plan: Plan, agent: str) -> str | None:
    return next((name for key, name in plan.models.items() if key.casefold() == agent.casefold()), plan.model)


def _through(tiers: Mapping[str, str], name: str | None) -> str | None:
    for _ in tiers:
        name = tiers.get(name, name) if name else None
    return name
