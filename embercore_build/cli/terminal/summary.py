"""What `build`, `status` and `--dry-run` print once they know every step's state."""

from __future__ import annotations

from collections import Counter

from embercore_build.actions.building import Build
from embercore_build.cli.common import BAD_USAGE, DONE, FAILED, INTERRUPTED, WAITING, Invocation, coloured, finding_line
from embercore_build.cli.terminal.wording import count, dollars, next_actions, step_line, usage_line
from embercore_build.engine import forecast
from embercore_build.engine.closing import status_of
from embercore_build.engine.models import stored_name
from embercore_build.engine.reporting import fact_summary
from embercore_build.engine.run import Run
from embercore_build.report.commands import command_for
from embercore_build.text.printable import safe

_STATES = ("built", "fresh", "stale", "waiting", "blocked", "failed")


def exit_code(build: Build) -> int:
    if build.broken and not build.runs:
        return BAD_USAGE
    return INTERRUPTED if build.interrupted else {"completed": DONE, "failed": FAILED}.get(build.status, WAITING)


def tally(runs: list[Run]) -> str:
    states: Counter[str] = Counter(outcome.state for run in runs for outcome in run.selected_outcomes())
    return ", ".join(f"{states[state]:,} {state}" for state in _STATES if states[state]) or "no steps"


def show_findings(invocation: Invocation, build: Build) -> None:
    lines = [finding_line(found, location) for location, error in build.broken.items() for found in error.findings]
    for run in build.runs:
        findings = [*(found for outcome in run.selected_outcomes() for found in outcome.findings), *run.findings]
        lines += [finding_line(finding, run.location) for finding in findings]
    for line in dict.fromkeys(lines):
        invocation.say(line)


def show_build(invocation: Invocation, build: Build) -> None:
    """The end of a build. Its steps were shown as they finished."""
    if invocation.printed:
        invocation.say()
    show_findings(invocation, build)
    _show_notes(invocation, build)
    is_idle = build.run_id is None and build.status == "completed"
    verdicts = {"completed": "Done", "paused": "Waiting for you", "stale": "Stale", "failed": "Failed"}
    verdict = "Interrupted" if build.interrupted else "Nothing to do" if is_idle else verdicts[build.status]
    broken = f", {count(len(build.broken), 'campaign')} unreadable" if build.broken else ""
    invocation.say(f"{coloured(verdict, bold=True)}: {tally(build.runs)}{broken}. {usage_line(build.usage)}.")
    _show_next(invocation, build)


def show_status(invocation: Invocation, build: Build) -> None:
    target = build.target
    for run in build.runs:
        where = "" if target.is_single else f" ({safe(target.label(run.location))})"
        invocation.say(f"{coloured(run.campaign.name, bold=True)}{where}: {status_of(run)}; {tally([run])}")
        outcomes = [o for o in run.selected_outcomes() if target.is_single or o.state not in ("fresh", "blocked")]
        width = min(max((len(outcome.step.name) for outcome in outcomes), default=0), 40)
        for outcome in outcomes:
            frozen = "frozen" if run.desk.files[outcome.step.name].record.frozen else ""
            invocation.say(step_line(outcome.step.name, outcome.state, outcome.reason or frozen, width))
    for location in build.broken:
        invocation.say(f"{coloured(target.label(location), bold=True)}: cannot be read")
    invocation.say()
    show_findings(invocation, build)
    _show_notes(invocation, build)
    _show_next(invocation, build)


def forecast_of(build: Build) -> dict[str, object]:
    """For --dry-run: what a model would write, which approvals would reopen, and the estimated cost."""
    writes, reopens, costs = [], [], []
    for run in build.runs:
        reopens += [build.target.labelled(run.location, name) for name in forecast.would_reopen(run)]
        for outcome in run.selected_outcomes():
            if outcome.to_write or outcome.to_review:
                reason = outcome.to_write.reason if outcome.to_write else outcome.reason
                costs.append(forecast.estimate(run, outcome))
                model = forecast.writer_of(run, outcome.step) if outcome.to_write else outcome.step.reviewer
                held = outcome.held_by if outcome.state == "blocked" else None
                name = build.target.labelled(run.location, outcome.step.name)
                writes.append({"name": name, "reason": reason, "model": model, "after": held})
    total = None if None in costs else round(sum(cost or 0 for cost in costs), 6)
    return {"would_write": writes, "would_reopen": reopens, "estimated_cost_usd": total}


def show_forecast(invocation: Invocation, found: dict[str, object]) -> None:
    writes, reopens, cost = found["would_write"], found["would_reopen"], found["estimated_cost_usd"]
    assert isinstance(writes, list) and isinstance(reopens, list) and isinstance(cost, float | int | None)
    invocation.say()
    invocation.say(coloured("A model would write:" if writes else "No model would be called.", bold=True))
    for write in writes:
        after = f", once {write['after']} is through" if write["after"] else ""
        invocation.say(safe(f"  {write['name']}: {write['reason']} ({write['model'] or 'no model is set'}{after})"))
    if reopens:
        invocation.say(safe(f"Approvals that would reopen: {', '.join(reopens)}"))
    invocation.say(f"Estimated cost, before any repair: {dollars(cost)}. This dry run changed nothing.")


def _show_notes(invocation: Invocation, build: Build) -> None:
    for run in build.runs:
        for note in (*run.campaign.notes, *fact_summary(run.selected_outcomes()), *_other_models(run)):
            invocation.say(safe(build.target.labelled(run.location, note)))


def _other_models(run: Run) -> list[str]:
    """A change of model makes no draft stale, so say how to get the new one's text."""
    if run.options.frozen:
        return []
    others: dict[tuple[str, str], list[str]] = {}
    writers: dict[str | None, str | None] = {}
    for outcome in run.selected_outcomes():
        step, record = outcome.step, run.desk.files[outcome.step.name].record
        earlier = record.written and record.written.model
        if not earlier or outcome.to_write or step.manual or record.frozen or run.campaign.models.escalation(step):
            continue
        named = run.campaign.models.for_step(step)
        if named not in writers:
            writers[named] = forecast.writer_of(run, step)
        now = writers[named]
        # Someone with no key is not nudged to swap a hosted model's text for the embedded one's.
        if now and stored_name(now) != earlier and (now != "local" or run.options.model):
            others.setdefault((earlier, now), []).append(step.name)
    return [
        f"{count(len(names), 'draft')} came from {earlier}. To have {now} write one again: "
        + command_for(run.location, "build", "--redo", names[0])
        for (earlier, now), names in others.items()
    ]


def _show_next(invocation: Invocation, build: Build) -> None:
    pressing = [run for run in build.runs if status_of(run) != "completed"]
    if build.interrupted:
        actions = ["Every finished reply is kept. Build again to go on from here."]
    elif build.broken:
        actions = ["Put right the campaigns that cannot be read; the errors are above."]
    else:
        actions = [action for run in (pressing or build.runs)[:1] for action in next_actions(run)]
    if len(pressing) > 1:
        actions.append(f"({count(len(pressing) - 1, 'more campaign')} after that one.)")
    for index, action in enumerate(actions):
        invocation.say(f"{coloured('Next:', bold=True) if index == 0 else '     '} {safe(action)}")
