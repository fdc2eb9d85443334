"""How steps, usage and next actions read in the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from embercore_build.cli.common import coloured
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.llm.model import Usage
from embercore_build.report.commands import command_for, from_here
from embercore_build.text.printable import safe

_COLOURS = {"built": "green", "fresh": "green", "stale": "cyan", "waiting": "yellow", "failed": "red"}
_MOST_NEXT_ACTIONS = 4


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:.2f}"


def usage_line(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{count(usage.calls, 'call')}, {tokens}, cost {dollars(usage.cost_usd)}"


def step_line(name: str, state: str, reason: str, width: int = 0) -> str:
    reason = " ".join(reason.split())
    return f"  {coloured(state.ljust(8), _COLOURS.get(state))}  {safe(name.ljust(width))}  {safe(reason)}".rstrip()


def next_actions(run: Run) -> list[str]:
    """The exact things to do now, the most pressing first."""
    location, outcomes = run.location, run.selected_outcomes()
    build = command_for(location, "build")
    if run.plan_status == "rejected":
        return [f"Have Athena revise the plan: {command_for(location, 'plan')}"]
    if run.plan_status == "pending" and not run.options.auto_approve:
        plan = from_here(location, run.campaign.plan_file)
        return [f"Read {plan}, then: {command_for(location, 'approve', '--plan')}", f"Then: {build}"]
    failed = [outcome for outcome in outcomes if outcome.state == "failed"]
    actions = [*_for_failures(run, failed), *_for_waiting(run, outcomes)]
    if any(outcome.state == "stale" for outcome in outcomes) and run.options.frozen:
        return [*actions, f"Write the stale drafts with {build}, and commit them."]
    if actions:
        return [*actions, f"Then: {build}"]
    if any(outcome.state in ("stale", "blocked") for outcome in outcomes):
        return [command_for(location, "build", *_flags_that_make_work(run))]
    if any(outcome.approval == "unreviewed" for outcome in outcomes):
        return [f"Nobody has reviewed this. Before you send it: {command_for(location, 'review')}"]
    return [f"Open {from_here(location, location.out('index.html'))} to see what is ready to send."]


def _flags_that_make_work(run: Run) -> Iterator[str]:
    """A dry run saves none of these, so the build that it describes needs them again."""
    options = run.options
    inputs = tuple(f"{name}={value}" for name, value in options.inputs.items())
    for flag, values in (("--step", options.steps), ("--redo", options.redo), ("--input", inputs)):
        for value in values:
            yield from (flag, value)


def _for_failures(run: Run, failed: list[Outcome]) -> Iterator[str]:
    if any(finding.code == "budget-reached" for finding in run.findings):
        yield "Raise the cap to go on. What was written so far is kept."
    in_drafts = [o for o in failed if any(f.file == run.location.draft(o.step.slug) for f in o.findings) and o.text]
    for outcome in in_drafts[:_MOST_NEXT_ACTIONS]:
        step = outcome.step
        draft = from_here(run.location, run.location.draft(step.slug))
        step_files = run.desk.files[step.name]
        if step_files.record.offer:
            offer = from_here(run.location, run.location.offer(step.slug))
            take = command_for(run.location, "keep", step.name, "--new")
            yield f"Edit {draft}, or take the new text in {offer}: {take}"
        elif any(finding.code == "former-fact" for finding in outcome.findings):
            yield f"Edit {draft}, or keep it as it is: {command_for(run.location, 'keep', step.name)}"
        elif step.manual or step_files.record.frozen:
            yield f"Edit {draft}."
        else:
            yield f"Edit {draft}, or have it written again: {command_for(run.location, 'build', '--redo', step.name)}"
    if len(failed) > min(len(in_drafts), _MOST_NEXT_ACTIONS) or any(f.severity == "error" for f in run.findings):
        yield "Put right what the errors above say."


def _for_waiting(run: Run, outcomes: list[Outcome]) -> Iterator[str]:
    location, waiting = run.location, [outcome for outcome in outcomes if outcome.state == "waiting"]
    deciding = [outcome for outcome in run.outcomes.values() if outcome.is_undecided]
    if len(deciding) > 1 and all(outcome.fact_changes for outcome in deciding):
        roles = dict.fromkeys(role for outcome in deciding for role in outcome.step.approvers or (None,))
        commands = (
            command_for(location, "approve", "--all", "--shown", *(("--as", role) if role else ())) for role in roles
        )
        yield f"Only facts changed. Approve them all: {'; '.join(commands)}"
        waiting = [outcome for outcome in waiting if outcome.needs != "decision"]
    for outcome in waiting[:_MOST_NEXT_ACTIONS]:
        yield from _for_one(run, outcome)
    if len(waiting) > _MOST_NEXT_ACTIONS:
        yield f"... and {len(waiting) - _MOST_NEXT_ACTIONS} more. See each in turn: {command_for(location, 'review')}"


def _for_one(run: Run, outcome: Outcome) -> Iterator[str]:
    step, location = outcome.step, run.location
    draft = from_here(location, location.draft(step.slug))
    if outcome.needs == "draft":
        yield f"Write {draft}."
    elif outcome.needs == "choice":
        yield f"Compare {draft} with {from_here(location, location.offer(step.slug))}."
        yield f"  Keep yours: {command_for(location, 'keep', step.name)}"
        yield f"  Take the new: {command_for(location, 'keep', step.name, '--new')}"
    elif outcome.needs == "feedback" and step.kind.is_writing and not step.manual:
        yield f"Edit {draft}, or say what to change: {command_for(location, 'reject', step.name, '-m', 'FEEDBACK')}"
    elif outcome.needs == "feedback":
        slugs = [run.campaign.steps[name].slug for name in step.feeds[:3]] or [step.slug]
        drafts = " or ".join(from_here(location, location.draft(slug)) for slug in slugs)
        yield f"Edit {drafts}, or approve it after all: {command_for(location, 'approve', step.name)}"
    else:
        pending = outcome.entry.pending[0] if outcome.entry and outcome.entry.pending else "pending/"
        text = draft if step.kind.is_writing else from_here(location, location.out(pending))
        role = ("--as", "ROLE") if step.approvers else ()
        yield f"Read {text}, then: {command_for(location, 'approve', step.name, *role)}"
        checkpoint = from_here(location, location.checkpoint(step.slug))
        yield f"  or set {'your role' if role else 'status'} to approved in {checkpoint}"
