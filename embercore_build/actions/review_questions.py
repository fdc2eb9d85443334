"""What a build leaves for `review` to ask about, with all that a person needs to read first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from embercore_build.actions.building import Build
from embercore_build.campaign.location import Location
from embercore_build.engine.approval.decisions import role_among
from embercore_build.engine.approval.reviewing import fails_a_step
from embercore_build.engine.outcome import Need, Outcome
from embercore_build.engine.reporting import overview_of
from embercore_build.engine.run import Run
from embercore_build.errors import CampaignError, Finding, suggest
from embercore_build.report.model import StepOverview
from embercore_build.report.pages.images import extension
from embercore_build.report.pages.wording import wording_of

Kind = Need | Literal["plan", "mending"]
_TEXT_FILES = ("md", "txt", "csv", "json")


@dataclass(frozen=True, kw_only=True)
class Question:
    location: Location
    kind: Kind
    name: str
    reason: str
    text: str | None = None
    approved_text: str | None = None
    offered_text: str | None = None
    # The hash of what is shown, which is all that an answer may approve.
    content: str = ""
    # A deliverable's files, each with its wording if it has any.
    files: dict[str, str | None] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    feedback: str = ""
    roles: tuple[str, ...] = ()
    awaited_roles: tuple[str, ...] = ()
    # Where an edit belongs.
    editable: tuple[str, ...] = ()
    # Whether a model would answer feedback with a revision.
    is_revised: bool = False

    @property
    def subject(self) -> tuple[Location, str, bool]:
        return self.location, self.name, self.kind == "plan"

    def own_role(self, role: str | None) -> str | None:
        """The role as this checkpoint spells it, if it is one of its approvers."""
        return role_among(self.roles, role)


def questions_of(build: Build) -> Iterator[Question]:
    """In dependency order, so that a text is settled before what is made from it."""
    for run in build.runs:
        if run.plan_status == "pending":
            plan = run.campaign.plan_file
            reason = "Athena wrote it, and nothing runs until it is approved"
            text = run.location.read(plan)
            yield Question(
                location=run.location, kind="plan", name="the plan", reason=reason, text=text, editable=(plan,)
            )
        steps = {step.name: step for step in overview_of(run).steps}
        for name in steps:
            if kind := _kind(run, run.outcomes[name]):
                yield _question(run, run.outcomes[name], kind, steps)


def refuse_unknown_role(build: Build, role: str) -> None:
    roles = [known for run in build.runs for step in run.campaign.steps.values() for known in step.approvers]
    if role_among(roles, role) is None:
        advice = suggest(role, roles) or " Leave out --as."
        raise CampaignError.at("bad-usage", f'No checkpoint has "{role}" among its approvers.{advice}')


def _kind(run: Run, outcome: Outcome) -> Kind | None:
    if outcome.state == "waiting":
        return outcome.needs
    draft = run.location.draft(outcome.step.slug)
    has_errors = any(fails_a_step(finding) and finding.file == draft for finding in outcome.findings)
    if outcome.state == "failed" and has_errors and run.desk.files[outcome.step.name].draft is not None:
        return "choice" if outcome.needs == "choice" else "mending"
    return None


def _question(run: Run, outcome: Outcome, kind: Kind, steps: dict[str, StepOverview]) -> Question:
    step, shown, location = outcome.step, steps[outcome.step.name], run.location
    step_files = run.desk.files[step.name]
    is_about_the_draft = step.kind.is_writing or kind in ("mending", "choice")
    sources = [] if is_about_the_draft else [run.campaign.steps[name] for name in step.feeds]
    editable = [location.draft(each.slug) for each in (step, *sources) if each.kind.has_draft]
    # A joining step's approval covers the deliverables and the findings of all that it joins.
    joined = [steps[name] for name in step.makers] if step.kind.joins else []
    paths = [path for each in (shown, *joined) if not each.kind.has_text for path in each.files]
    return Question(
        location=location,
        kind=kind,
        name=step.name,
        reason="the draft failed its checks" if kind == "mending" else outcome.reason,
        text=shown.text or (step_files.draft if is_about_the_draft else None),
        approved_text=shown.approved_text,
        offered_text=shown.offered_text,
        content=outcome.content,
        files={} if is_about_the_draft else {location.out(path): _wording(path, run.out.read(path)) for path in paths},
        findings=tuple(dict.fromkeys(finding for each in (shown, *joined) for finding in each.findings)),
        feedback=shown.feedback,
        roles=step.approvers,
        awaited_roles=shown.awaited_roles,
        editable=(*editable, location.offer(step.slug)) if kind == "choice" else tuple(editable),
        is_revised=run.desk.is_for_a_model(step),
    )


def _wording(path: str, data: bytes | None) -> str | None:
    if data is None or extension(path) not in ("html", "htm", *_TEXT_FILES):
        return None
    text = data.decode("utf-8-sig", "replace")
    if extension(path) in _TEXT_FILES:
        return text
    fields, body = wording_of(text)
    return "".join(f"{label}: {value}\n" for label, value in fields.items()) + f"\n{body}"
