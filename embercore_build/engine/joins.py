"""Hermes steps: one checkpoint on all that a step joins."""

from __future__ import annotations

from collections.abc import Mapping

from embercore_build.campaign.expansion import ExpandedStep
from embercore_build.campaign.outputs import outputs_of
from embercore_build.campaign.plan import is_writing
from embercore_build.engine import gates
from embercore_build.engine.desk import Desk
from embercore_build.engine.facts import finished_or_as_is, values_used
from embercore_build.engine.outcome import Outcome
from embercore_build.files import digest, normalise


def join(desk: Desk, outcome: Outcome, outcomes: Mapping[str, Outcome]) -> None:
    """The step's text. `outcomes` are needed only for the deliverables that it joins."""
    step, steps = outcome.step, desk.campaign.steps
    drafts = {name: desk.draft_of(name) for name in step.feeds}
    values = {name: desk.values(steps[name]) for name in step.feeds}
    made = [outcomes[name] for name in step.makers if not is_writing(steps[name])]
    listed = [f"## {o.step.name}\n\n{desk.location.out(outputs_of(o.step)[0])} ({o.identity[7:19]})\n" for o in made]

    def joined(texts: Mapping[str, str]) -> str:
        return normalise("\n".join([f"# {step.name}\n", *(f"## {name}\n\n{texts[name]}" for name in texts), *listed]))

    outcome.unfilled = joined(drafts)
    outcome.text = joined({name: finished_or_as_is(draft, values[name]) for name, draft in drafts.items()})
    outcome.facts = {
        f"{feed}: {name}": value for feed in drafts for name, value in values_used(drafts[feed], values[feed]).items()
    }
    outcome.content = digest(outcome.text)


def covered_by(desk: Desk, step: ExpandedStep) -> list[ExpandedStep]:
    """The writing steps on which this step's checkpoint is the only decision."""
    feeds = (desk.campaign.steps[name] for name in step.feeds if step.agent == "Hermes")
    return [feed for feed in feeds if not feed.checkpoint]


def remember_feeds(desk: Desk, step: ExpandedStep) -> None:
    """After an approval: each joined text is its own step's last approved text, so it can be had back."""
    for feed in covered_by(desk, step):
        draft = desk.draft_of(feed.name)
        gates.remember_text(desk.files[feed.name], draft, values_used(draft, desk.values(feed)))


def notice_approvals(desk: Desk) -> None:
    """Record the approvals that were typed in an editor, before a build replaces the texts that they were for."""
    steps = desk.campaign.steps
    for step in steps.values():
        checkpoint = desk.files[step.name].checkpoint
        if step.agent == "Hermes" and checkpoint and all(is_writing(steps[name]) for name in step.makers):
            outcome = Outcome(step)
            join(desk, outcome, {})
            if checkpoint.decision.approves(outcome.content, step.approvers):
                remember_feeds(desk, step)
