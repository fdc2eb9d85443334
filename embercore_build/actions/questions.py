"""What waits for a decision, with the exact text to show, for callers that put the question in their own way."""

from __future__ import annotations

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass

from embercore_build.actions import deciding
from embercore_build.campaign.location import Location
from embercore_build.campaign.plan.model import Step
from embercore_build.engine.approval import decisions
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.errors import CampaignError, Finding
from embercore_build.store.hestia import PLAN_SLUG
from embercore_build.text.plain import digest

# How a plan that waits for approval is put to someone who expects a step.
THE_PLAN = Step(name=PLAN_SLUG, agent="Athena", checkpoint=True)


@dataclass(frozen=True, kw_only=True)
class Question:
    location: Location
    step: Step
    text: str
    # The hash that an answer is for.
    content: str
    # The roles that have yet to approve.
    roles: tuple[str, ...] = ()
    # For a deliverable: all the files that the decision covers.
    files: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def answer(self, *, approved: bool, feedback: str = "", role: str | None = None) -> deciding.Decided:
        """Raises CampaignError with the code `changed-meanwhile` if the content is no longer what was shown."""
        if self.step is THE_PLAN:
            return deciding.decide_on_plan(self.location, approved=approved, feedback=feedback, shown=self.content)
        if approved:
            return deciding.approve(self.location, [self.step.name], role, shown=self.content)
        return deciding.reject(self.location, [self.step.name], feedback, role, shown=self.content)


def about_the_plan(location: Location) -> Question:
    text = location.read(location.plan_file.name) or ""
    return Question(location=location, step=THE_PLAN, text=text, content=digest(text))


def about(run: Run, outcome: Outcome) -> Question:
    step, checkpoint = outcome.step, run.desk.files[outcome.step.name].checkpoint
    pending = outcome.entry.pending if outcome.entry and outcome.text is None else ()
    return Question(
        location=run.location,
        step=step,
        text=output_of(run, outcome),
        content=outcome.content,
        roles=checkpoint.decision.awaited(step.approvers) if checkpoint else step.approvers,
        files=tuple(run.location.out(path) for path in pending),
        findings=tuple(outcome.findings),
    )


def open_questions(run: Run) -> list[Question]:
    """In dependency order. What was rejected is no open question."""
    if run.plan_status == "pending" and not run.options.auto_approve:
        return [about_the_plan(run.location)]
    return [about(run, o) for o in run.selected_outcomes() if o.state == "waiting" and o.needs == "decision"]


def as_it_is_now(run: Run, step: str) -> Outcome | None:
    """With its content, even if it is stale or held. None if it has none yet, or its draft cannot be read."""
    with suppress(CampaignError):
        return decisions.as_it_is_now(run.desk, run.outcomes[step])
    return None


def output_of(run: Run, outcome: Outcome) -> str:
    """A step's finished text, or else its main file. For an archive, the names of its files."""
    if outcome.text is not None:
        return outcome.text
    entry = outcome.entry
    paths = () if entry is None else entry.files if outcome.flow == "go" else entry.pending
    if not paths:
        return ""
    data = run.out.read(paths[0]) or b""
    if not paths[0].casefold().endswith(".zip"):
        return data.decode("utf-8", "replace")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return "".join(f"{name}\n" for name in archive.namelist())
