"""What a step would send to its model, and what that would cost."""

from __future__ import annotations

from contextlib import suppress

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.drafts.freshness import Verdict, is_edited
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.errors import EmbercoreError, ModelUnavailable
from embercore_build.llm.choice import is_local
from embercore_build.llm.model import Request

_REVIEW_TOKENS = 400


def writer_of(run: Run, step: ExpandedStep) -> str | None:
    """None where no model could be chosen, as in CI with no key."""
    with suppress(ModelUnavailable):
        return run.models.writer(run.campaign, step)
    return None


def request_of(run: Run, step: ExpandedStep, verdict: Verdict | None) -> Request | None:
    """The first request; None for a translation that needs no call. With no verdict, that of a fresh start."""
    desk, small = run.desk, is_local(writer_of(run, step) or "")
    if not step.kind.is_writing:
        from embercore_build.agents.assemble.layout import layout_request

        feedback = verdict.rejection.feedback if verdict and verdict.rejection else None
        return layout_request(desk.assembly_request(step, filled=False), feedback)
    request = desk.writing_request(step, verdict)
    if step.translation_of:
        from embercore_build.agents.translate import translator

        earlier = desk.earlier_translation(step, verdict) if verdict else None
        return translator.first_request(request, desk.draft_of(step.translation_of), earlier, small=small)
    from embercore_build.agents.write import apollo

    return apollo.first_request(request, small=small)


def estimate(run: Run, outcome: Outcome) -> float | None:
    """The cost of the calls that a step still needs, before any repair. None if a price is unknown."""
    from embercore_build.llm.prices import estimate_cost

    step, prices = outcome.step, run.campaign.models.prices
    costs = []
    try:
        # A translation whose source is not written yet is about as much work as that source.
        is_sourceless = step.translation_of and not run.desk.draft_of(step.translation_of)
        like = run.campaign.steps[step.translation_of or ""] if is_sourceless else step
        request = request_of(run, like, outcome.to_write)
        if outcome.to_write and request:
            costs.append(estimate_cost(run.models.writer(run.campaign, step), request, prices))
        if step.reviewer:
            reading = Request(system=run.desk.brief, prompt=run.desk.draft_of(step.name), max_tokens=_REVIEW_TOKENS)
            costs.append(estimate_cost(run.models.helper(run.campaign, step.reviewer), reading, prices))
    except EmbercoreError:
        return None
    return None if None in costs else sum(cost or 0 for cost in costs)


def would_reopen(run: Run) -> list[str]:
    """The steps whose approval stands in their checkpoint now, but would not after a build."""
    changing: set[str] = set()
    reopened = []
    for name, step in run.campaign.steps.items():
        outcome = run.outcomes[name]
        is_rewritten = outcome.to_write and not is_edited(run.desk.files[name])
        if is_rewritten or (not step.kind.is_writing and not changing.isdisjoint(step.depends_on)):
            changing.add(name)
        if (name in changing or outcome.gate == "pending") and name in run.approved_at_start and name in run.selected:
            changing.add(name)
            reopened.append(name)
    return reopened
