"""Hermes steps: one checkpoint on all that a step joins."""

from __future__ import annotations

from collections.abc import Mapping

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.campaign.plan.outputs import outputs_of
from embercore_build.engine.approval import gates
from embercore_build.engine.desk import Desk
from embercore_build.engine.drafts.facts import finished_or_as_is, values_used
from embercore_build.engine.outcome import Outcome
from embercore_build.text.plain import digest, normalise


def join(desk: Desk, outcome: Outcome, outcomes: Mapping[str, Outcome]) -> None:
    """The step's text. `outcomes` are needed only for the deliverables that it joins."""
    step, steps = outcome.step, desk.campaign.steps
    values = {name: desk.values(steps[name]) for name in step.feeds}
    made = [outcomes[name] for name in step.makers if not steps[name].kind.is_writing]

    def joined(drafts: Mapping[str, str], *, filled: bool = True, exact: bool = False) -> str:
        texts = (f"## {n}\n\n{finished_or_as_is(text, values[n]) if filled else text}" for n, text in drafts.items())
        hashes = ((o.step, o.exact_identity if exact else o.identity) for o in made)
        listed = (f"## {s.name}\n\n{desk.location.out(outputs_of(s)[0])} ({found[7:19]})\n" for s, found in hashes)
        return normalise("\n".join([f"# {step.name}\n", *texts, *listed]))

    typed, settled = ({name: read(name) for name in step.feeds} for read in (desk.draft_of, desk.settled))
    checkpoint = desk.files[step.name].checkpoint
    is_exact = checkpoint is not None and checkpoint.decision.content == digest(joined(typed, exact=True))
    outcome.text = joined(typed, exact=is_exact)
    outcome.unfilled = joined(typed if is_exact else settled, filled=False, exact=is_exact)
    outcome.content = digest(outcome.text if is_exact else joined(settled))
    outcome.facts = {
        f"{feed}: {name}": value for feed in typed for name, value in values_used(typed[feed], values[feed]).items()
    }


def covered_by(desk: Desk, step: ExpandedStep) -> list[ExpandedStep]:
    """The writing steps on which this step's checkpoint is the only decision."""
    feeds = (desk.campaign.steps[name] for name in step.feeds if step.kind.joins)
    return [feed for feed in feeds if not feed.checkpoint]


def remember_feeds(desk: Desk, step: ExpandedStep) -> None:
    """After an approval: each joined text is its own step's last approved text, so it can be had back."""
    for feed in covered_by(desk, step):
        draft = desk.settled(feed.name)
        gates.remember_text(desk.files[feed.name], draft, values_used(draft, desk.values(feed)))


def notice_approvals(desk: Desk) -> None:
    """Record the approvals that were typed in an editor, before a build replaces the texts that they were for."""
    steps = desk.campaign.steps
    for step in steps.values():
        checkpoint = desk.files[step.name].checkpoint
        if step.kind.joins and checkpoint and all(steps[name].kind.is_writing for name in step.makers):
            outcome = Outcome(step)
            join(desk, outcome, {})
            if checkpoint.decision.approves(outcome.content, step.approvers):
                remember_feeds(desk, step)
