"""Approve, reject, keep and freeze, for the steps that a person names. Each says what it did, a line a step."""

from __future__ import annotations

import getpass
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from msgspec import Struct, field

from embercore_build.actions.building import dry_run
from embercore_build.actions.planning.plan_files import PlanFile
from embercore_build.campaign import memory
from embercore_build.campaign.draft import parse_draft
from embercore_build.campaign.location import Location
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.disk import files
from embercore_build.engine.approval import decisions, freezing
from embercore_build.engine.approval.covering import notice_approvals
from embercore_build.engine.approval.decisions import Signature
from embercore_build.engine.approval.showing import Unseen, unseen_in
from embercore_build.engine.approval.wording import remember_wording
from embercore_build.engine.desk import Desk
from embercore_build.engine.drafts import freshness
from embercore_build.engine.drafts.dates import keep_wordings
from embercore_build.engine.drafts.freshness import is_edited, last_approved, open_rejection, present_text
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.errors import CampaignError, EmbercoreError, Finding
from embercore_build.store.checkpoints import is_named_by, short
from embercore_build.store.hestia import PLAN_SLUG, Hestia
from embercore_build.store.lock import locked
from embercore_build.text.phrases import excerpt
from embercore_build.text.plain import digest, normalise
from embercore_build.values import replace


class Decided(Struct):
    steps: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    # By step: what still has to happen, which its message also ends with.
    then: dict[str, str] = field(default_factory=dict)

    def add(self, step: ExpandedStep, message: str, then: str = "") -> None:
        self.steps.append(step.name)
        self.messages.append(message + then)
        self.then[step.name] = then


def _refusal(message: str) -> CampaignError:
    return CampaignError.at("bad-usage", message)


def signature_at(location: Location, role: str | None = None, by: str = "", source: str = "") -> Signature:
    """`by` names who decided, if that is not git's user, and `source` the file that says so."""

    def git_config(key: str) -> str:
        with suppress(OSError):
            asked = subprocess.run(["git", "config", key], cwd=location.folder, capture_output=True, check=False)
            return " ".join(asked.stdout.decode("utf-8", "replace").split())
        return ""

    name, email = git_config("user.name"), git_config("user.email")
    with suppress(OSError, KeyError):
        name = name or getpass.getuser()
    who = f"{name} <{email}>" if email else name or "unknown"
    when, by = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), " ".join(by.split())
    return Signature(by or who, when, role, who if by else "", source)


@contextmanager
def _unless_saved_meanwhile() -> Iterator[None]:
    try:
        yield
    except files.ChangedMeanwhile as error:
        message = "This file was saved while the command ran, and was left as saved. Run the command again."
        raise CampaignError.at("changed-meanwhile", message, str(error)) from error


@contextmanager
def opened(location: Location) -> Iterator[tuple[Desk, Run]]:
    """The campaign's files under its lock, and what a build would make of each step."""
    with locked(location), _unless_saved_meanwhile():
        seen = dry_run(location)
        desk = Desk(seen.campaign, writable=True)
        notice_approvals(desk)
        yield desk, seen
        keep_wordings(desk)


def _undecided(seen: Run, *, on_a_page: bool = False) -> list[Outcome]:
    def is_readable(outcome: Outcome) -> bool:
        # A deliverable that no build has put in out/pending/ is one that nobody can have read there.
        return outcome.finished.text is not None or not outcome.is_newly_pending or on_a_page

    present = [
        (o, decisions.as_it_is_now(seen, name))
        for name, o in seen.outcomes.items()
        if o.is_undecided and is_readable(o)
    ]
    return [now for o, now in present if now and now.finished.content == o.finished.content]


def _to_decide_on(
    desk: Desk, seen: Run, patterns: Sequence[str] | None, shown: str | None, *, rejecting: bool
) -> list[Outcome]:
    """With no patterns: all up-to-date text that has no decision yet, held or not."""
    if patterns is None:
        return _undecided(seen)
    found: dict[str, Outcome] = {}
    for pattern in patterns:
        steps = desk.named([pattern])
        has_gate = [s for s in steps if s.checkpoint or seen.outcomes[s.name].gate or desk.files[s.name].checkpoint]
        eligible = has_gate or ([step for step in steps if step.kind.is_writing] if rejecting else [])
        if not eligible:
            raise _refusal(
                f'"{pattern}" has no checkpoint, so there is nothing to decide. Add "checkpoint: true" to gate it.'
            )
        ready = [now for step in eligible if (now := decisions.as_it_is_now(seen, step.name))]
        if not ready:
            raise _refusal(
                f'"{pattern}" has nothing to read yet ({seen.outcomes[eligible[0].name].reason}). Build first.'
            )
        found |= {outcome.step.name: outcome for outcome in ready}
    for name, outcome in found.items() if shown else ():
        if not is_named_by(outcome.finished.content, shown or ""):
            raise changed_meanwhile(name)
    return list(found.values())


def changed_meanwhile(name: str) -> CampaignError:
    message = f"The text of {name} changed after it was shown, so nothing was decided. Read it again."
    return CampaignError.at("changed-meanwhile", message)


def decide(
    location: Location, shown: Mapping[str, str], signature: Signature, *, approved: bool, feedback: str = ""
) -> Decided:
    """One verdict on these steps, each with the content hash that was read. If any has changed, none is decided."""
    with opened(location) as (desk, seen):
        outcomes = [
            outcome
            for name, content in shown.items()
            for outcome in _to_decide_on(desk, seen, [name], content, rejecting=not approved)
        ]
        return record(desk, seen, outcomes, signature, approved=approved, feedback=feedback)


def record(
    desk: Desk, seen: Run, outcomes: list[Outcome], signature: Signature, *, approved: bool, feedback: str = ""
) -> Decided:
    """Where every decision ends, from whichever door. `desk` and `seen` come from `opened`, or from a build."""
    for outcome in outcomes:
        decisions.role_of(outcome.step, signature.role, required=approved)
    decided, feedback = Decided(), normalise(feedback).strip()
    for outcome in outcomes:
        step = outcome.step
        if approved:
            decision = decisions.approve(desk, outcome, signature)
            if decision.approves(outcome.finished.content, step.approvers):
                remember_wording(seen, desk.files[step.name], outcome)
            still = _still(seen.outcomes[step.name], decision.awaited(step.approvers))
            decided.add(step, f"Approved {step.name}{f' as {signature.role}' if signature.role else ''}.", still)
            decided.findings += [finding for finding in outcome.findings if finding.severity == "error"]
        else:
            decisions.reject(desk, outcome, feedback, signature)
            is_revised = open_rejection(desk.files[step.name]) and desk.is_for_a_model(step)
            then = "The next build revises it." if is_revised else "It waits until it changes."
            decided.add(step, f"Rejected {step.name}.", f" {then}")
    return decided


def approve(
    location: Location, patterns: Sequence[str], role: str | None = None, shown: str | None = None, by: str = ""
) -> Decided:
    """`shown` is the content hash that the person read, or its start: any other content is refused."""
    with opened(location) as (desk, seen):
        outcomes = _to_decide_on(desk, seen, patterns, shown, rejecting=False)
        return record(desk, seen, outcomes, signature_at(location, role, by), approved=True)


def approve_in(built: Run, name: str, role: str | None, shown: str) -> Decided:
    """As `approve`, for a caller who holds the lock and knows that nobody else has changed a file since that build."""
    with _unless_saved_meanwhile():
        outcomes = _to_decide_on(built.desk, built, [name], shown, rejecting=False)
        return record(built.desk, built, outcomes, signature_at(built.location, role), approved=True)


def approve_all(
    location: Location,
    role: str | None = None,
    *,
    by: str = "",
    only_shown: bool = False,
    agrees: Callable[[list[Unseen]], bool] | None = None,
) -> Decided:
    """`agrees` is asked, with no lock held, before anything is approved that is not as it was last presented."""
    agreed: set[tuple[str, str]] = set()
    while True:
        decided = Decided()
        with opened(location) as (desk, seen):
            undecided = _undecided(seen, on_a_page=only_shown)
            outcomes = [outcome for outcome in undecided if _is_for(outcome.step, role)]
            for step in (o.step for o in undecided if o.step.approvers and not _is_for(o.step, role)):
                decided.messages.append(f"Left {step.name} for {' and '.join(step.approvers)}: use --as ROLE.")
            decided.unseen = [unseen for outcome in outcomes if (unseen := unseen_in(desk, outcome))]
            news = [unseen for unseen in decided.unseen if (unseen.step, unseen.content) not in agreed]
            if only_shown:
                left = {unseen.step for unseen in news}
                outcomes = [outcome for outcome in outcomes if outcome.step.name not in left]
                decided.messages += [f"Left {unseen.step} waiting: it is not as it was last shown." for unseen in news]
            if only_shown or agrees is None or not news:
                done = record(desk, seen, outcomes, signature_at(location, role, by), approved=True)
                for outcome, message in zip(outcomes, done.messages, strict=True):
                    decided.messages += [
                        message,
                        f"  text {short(outcome.finished.content)}: {_opening(desk, outcome)}",
                    ]
                return replace(decided, steps=done.steps, findings=done.findings)
        if not agrees(news):
            raise EmbercoreError.at("not-approved", "Nothing was approved. To read each text first: embercore review")
        agreed.update((unseen.step, unseen.content) for unseen in news)


def _opening(desk: Desk, outcome: Outcome) -> str:
    if outcome.step.kind.is_writing:
        texts = (text.lstrip("# ") for _, text, _ in parse_draft(outcome.finished.text or "").texts() if text)
        return f'"{excerpt(" / ".join(texts), 80)}"'
    return ", ".join(map(desk.location.out, outcome.entry.pending[:3] if outcome.entry else ()))


def _is_for(step: ExpandedStep, role: str | None) -> bool:
    return decisions.role_among(step.approvers, role) is not None if role else not step.approvers


def _still(seen: Outcome, awaited: tuple[str, ...]) -> str:
    name = seen.step.name
    if awaited:
        return f" It still needs {' and '.join(awaited)}."
    if seen.needs == "choice":
        return f" New text is still on offer: settle that with embercore keep {name}"
    if seen.to_write and not seen.to_write.rejection:
        return f" It is stale ({seen.to_write.reason}); to stay with this text, run: embercore keep {name}"
    return ""


def reject(
    location: Location,
    patterns: Sequence[str] | None,
    feedback: str,
    role: str | None = None,
    shown: str | None = None,
    by: str = "",
) -> Decided:
    with opened(location) as (desk, seen):
        outcomes = _to_decide_on(desk, seen, patterns, shown, rejecting=True)
        outcomes = [o for o in outcomes if patterns or not role or _is_for(o.step, role)]
        return record(desk, seen, outcomes, signature_at(location, role, by), approved=False, feedback=feedback)


def decide_on_plan(
    location: Location, *, approved: bool, feedback: str = "", shown: str | None = None, by: str = ""
) -> Decided:
    with locked(location):
        if shown and not is_named_by(digest(location.read(location.plan_file.name) or ""), shown):
            message = "The plan changed after it was shown, so nothing was decided. Read it again."
            raise CampaignError.at("changed-meanwhile", message)
        plan_files = Hestia(location, writable=True).open(PLAN_SLUG, has_draft=False)
        decisions.decide_on_plan(
            plan_files, signature_at(location, by=by), approved=approved, feedback=feedback.strip()
        )
    return Decided([PLAN_SLUG], ["Approved the plan." if approved else "Rejected the plan."])


def keep_plan(location: Location, *, new: bool) -> Decided:
    """Settle between a person's plan and the one that Athena put beside it."""
    with locked(location), _unless_saved_meanwhile():
        main = PlanFile(location)
        offered = main.on_offer()
        if not offered:
            raise _refusal(f"No plan of Athena's stands beside {main.name}. To have her write one: embercore plan")
        if new:
            name, record = main.take(offered), location.record(PLAN_SLUG)
            return Decided([PLAN_SLUG], [f"Took {name} as {main.name}. What it displaced is in {record}."])
        messages = [f"Kept your {main.name}."]
        for other in offered:
            if other.is_replaceable:
                other.remove()
                messages.append(f"Removed {other.name}.")
            else:
                messages.append(f"{other.name} has your edits, so it stays.")
    return Decided([PLAN_SLUG], messages)


def remember(
    location: Location,
    preference: str,
    supersedes: int | None = None,
    *,
    shared: bool = False,
    only_check: bool = False,
) -> str:
    """Add a standing preference to the campaign's memory.md, or to the workspace's. Returns the file's name."""
    if shared and location.workspace_file is None:
        raise _refusal("This campaign is in no workspace: there is no embercore.yaml above it. Leave out --workspace.")
    name = location.shown(location.folders[-1 if shared else 0] / memory.FILE)
    with locked(location):
        present = location.read(name)
        text = memory.with_entry(present, preference, supersedes)
        if not only_check:
            files.write_text(location.path(name), text, name, replacing=present)
    return name


def keep(location: Location, patterns: Sequence[str] | None, *, new: bool = False) -> Decided:
    decided = Decided()
    with opened(location) as (desk, seen):
        named = desk.campaign.steps.values() if patterns is None else desk.named(patterns)
        steps = [step for step in named if step.kind.has_draft]
        if not steps and patterns:
            raise _refusal(
                f'"{patterns[0]}" has no draft, so there is nothing to keep. Name the step that writes its copy.'
            )
        # In dependency order, so that each is up to date with what was kept above it.
        for step in steps:
            is_named = patterns is not None and len(steps) == 1
            if new and (is_named or _has_offer(desk, step)):
                decisions.take_new(desk, step)
                decided.add(
                    step, f"Took the new text for {step.name}. What it displaced is in {location.record(step.slug)}."
                )
            elif not new and (is_named or _is_in_question(desk, seen.outcomes[step.name])):
                decided.add(step, _kept(desk, step))
    return decided


def _kept(desk: Desk, step: ExpandedStep) -> str:
    before, offer = present_text(desk.files[step.name]), desk.files[step.name].record.offer
    message = f"Kept {decisions.keep(desk, step)} for {step.name}."
    if offer and offer.by:
        more = " Another version is now on offer." * _has_offer(desk, step)
        return f"{message} The version from {offer.by} is in {desk.location.record(step.slug)}.{more}"
    if present_text(desk.files[step.name]) != before:
        message += f" The newer draft that it displaced is in {desk.location.record(step.slug)}."
    if _has_offer(desk, step):
        message += f" {desk.location.offer(step.slug)} has your edits too, so it stays."
    return message


def _has_offer(desk: Desk, step: ExpandedStep) -> bool:
    step_files = desk.files[step.name]
    return step_files.record.offer is not None or step_files.offer_copy is not None


def _is_in_question(desk: Desk, seen: Outcome) -> bool:
    step, step_files = seen.step, desk.files[seen.step.name]
    if present_text(step_files) is None:
        return False
    approved = last_approved(step_files)
    was_rewritten = approved is not None and not is_edited(step_files) and approved.text != step_files.draft
    is_stale = freshness.decide(step_files, desk.recipe(step), manual=step.manual).action in (
        "write",
        "offer",
        "return",
    )
    return was_rewritten or is_stale or any(finding.code == "former-fact" for finding in seen.findings)


def freeze(location: Location, patterns: Sequence[str], *, undo: bool = False) -> Decided:
    decided = Decided()
    with opened(location) as (desk, seen):
        steps = freezing.with_their_copy(desk, desk.named(patterns))
        for step in () if undo else steps:
            freezing.refuse_unsent(seen, step)
        for step in steps:
            if undo:
                freezing.thaw(desk, step)
            else:
                freezing.freeze(desk, seen, step)
            decided.add(step, f"{step.name} follows the brief again." if undo else f"Froze {step.name}.")
    return decided
