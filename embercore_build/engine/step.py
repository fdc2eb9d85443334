"""One step's way through a build: wait for its dependencies, draft, check, stop at its checkpoint, publish."""

from __future__ import annotations

import time
from dataclasses import asdict, replace

from embercore_build.campaign.expansion import ExpandedStep
from embercore_build.campaign.plan import has_draft, is_writing
from embercore_build.engine import drafting, facts, finishing, gates, making, reviewing
from embercore_build.engine.freshness import Verdict, is_edited
from embercore_build.engine.making import Made
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.preflight import as_errors
from embercore_build.engine.run import Run, Steps
from embercore_build.errors import BudgetReached, EmbercoreError, Finding, ModelUnavailable, StepError
from embercore_build.files import ChangedMeanwhile, digest
from embercore_build.store.manifest import Entry
from embercore_build.store.out import PENDING

THE_PLAN = "the plan"
# How often a step starts over because a person saved one of its files at that very moment.
_TRIES = 5


def run_step(run: Run, step: ExpandedStep) -> Steps[None]:
    started = time.perf_counter()
    outcome = Outcome(step)
    try:
        outcome = yield from _attempts(run, outcome)
    except (ModelUnavailable, BudgetReached) as error:
        # Every other step on this model would say the same, so the build says it once.
        is_budget = isinstance(error, BudgetReached)
        code = "budget-reached" if is_budget else "model-unavailable"
        message = error.findings[0].message
        if not any(found.code == code and (is_budget or found.message == message) for found in run.findings):
            run.findings.append(Finding("error", code, message))
        _fail(outcome, "the spending cap was reached" if is_budget else "the model is unavailable")
    except EmbercoreError as error:
        outcome.findings += making.placed(run, step, error.findings)
        _fail(outcome, error.findings[0].message)
    outcome.findings += run.desk.files[step.name].warnings
    if outcome.flow == "held" and not outcome.held_by:
        outcome.held_by = step.name
    outcome.elapsed = round(time.perf_counter() - started, 3)
    run.outcomes[step.name] = outcome
    if step.name in run.selected:
        run.reporter.finished(run.location, outcome)


def _fail(outcome: Outcome, reason: str) -> None:
    outcome.state, outcome.reason, outcome.flow, outcome.held_by = "failed", reason, "held", ""


def _attempts(run: Run, outcome: Outcome) -> Steps[Outcome]:
    step = outcome.step
    for _ in range(_TRIES):
        try:
            yield from _build(run, outcome)
        except ChangedMeanwhile:
            run.desk.files[step.name].read(has_draft=has_draft(step))
            vars(outcome).update(vars(Outcome(step)))
        else:
            return outcome
    raise StepError.at("still-changing", "Something keeps saving this step's files. Build again once it has stopped.")


def _build(run: Run, outcome: Outcome) -> Steps[None]:
    step, options = outcome.step, run.options_for(outcome.step)
    files = run.desk.files[step.name]
    if is_writing(step) and files.checkpoint:
        entry = run.out.entries.get(step.name)
        gates.notice_approval(files, step, (run.desk.values(step), entry.facts if entry else {}))
    if not _may_start(run, outcome):
        return
    outcome.state = "fresh"
    if has_draft(step):
        yield from drafting.update_draft(run, outcome)
        if outcome.to_write:
            _leave_stale(run, outcome)
            return
        if outcome.needs and (files.draft is None or outcome.needs == "draft" or not is_writing(step)):
            outcome.state = "waiting"
            return

    made = _finish(run, outcome)
    if options.strict:
        outcome.findings = as_errors(outcome.findings)
    errors = [finding for finding in outcome.findings if reviewing.fails_a_step(finding)]
    if step.reviewer and not errors and not reviewing.add_findings(run, outcome) and not outcome.needs:
        if not options.calls:
            outcome.to_review, outcome.reason = True, "the reviewing model has not read this text"
            _leave_stale(run, outcome)
            return
        yield from reviewing.have_reviewed(run, outcome)
        reviewing.add_findings(run, outcome)
        outcome.state = "built"

    if gates.is_gated(step, files, outcome.content):
        _stop_at_checkpoint(run, outcome, made)
    if errors:
        _fail(outcome, errors[0].message if len(errors) == 1 else f"{len(errors)} errors")
    elif outcome.needs:
        outcome.state = "waiting"
    else:
        _publish(run, outcome, made or making.text_files(run, outcome))


def _finish(run: Run, outcome: Outcome) -> Made | None:
    step, made = outcome.step, None
    if is_writing(step):
        finishing.finish_text(run, outcome)
    elif step.agent != "Hermes":
        made = finishing.finish_files(run, outcome)
    elif step.checkpoint or step.outputs:
        finishing.join(run, outcome)
    outcome.fact_changes = finishing.only_facts_changed(run, outcome)
    return made


def _may_start(run: Run, outcome: Outcome) -> bool:
    step, options = outcome.step, run.options_for(outcome.step)
    # What was sent no longer follows anything.
    is_sent = is_writing(step) and bool(run.desk.files[step.name].record.frozen)
    upstream = [] if is_sent else [run.outcomes[name] for name in step.depends_on]
    approvals = {other.approval for other in upstream}
    if run.plan_status == "pending" and options.auto_approve:
        approvals.add("unreviewed")
    elif run.plan_status in ("pending", "rejected"):
        outcome.held_by = THE_PLAN
    outcome.approval = next((found for found in ("unreviewed", "approved") if found in approvals), "not-required")
    outcome.held_by = outcome.held_by or next((other.held_by for other in upstream if other.flow == "held"), "")
    later = next((other for other in upstream if other.flow == "later"), None)
    if not outcome.held_by and (later is None or step.manual):
        return True

    verdict = drafting.verdict_on(run, step) if has_draft(step) else Verdict("use")
    rewritten = next((name for name in step.feeds if run.outcomes[name].to_write), None)
    if verdict.action == "write":
        outcome.to_write = verdict
    elif rewritten and has_draft(step) and not step.manual:
        outcome.to_write = Verdict("write", f"{rewritten} will be rewritten")
    if not outcome.held_by:
        assert later is not None
        outcome.reason = outcome.to_write.reason if outcome.to_write else f"{later.step.name} is stale"
        _leave_stale(run, outcome)
        return False
    holder = run.outcomes.get(outcome.held_by)
    outcome.reason = (
        f"{outcome.held_by} failed" if holder and holder.state == "failed" else f"held by {outcome.held_by}"
    )
    if verdict.action == "use" and not outcome.to_write:
        _look_while_held(run, outcome)
    return False


def _look_while_held(run: Run, outcome: Outcome) -> None:
    """A new value reopens every checkpoint that shows it at once, held or not, so that one approval can cover them."""
    step = outcome.step
    if is_writing(step):
        finishing.fill_in(run.desk, outcome)
    elif step.agent == "Hermes" and step.checkpoint and all(run.outcomes[name].text for name in step.makers):
        finishing.join(run, outcome)
    else:
        return
    outcome.fact_changes = finishing.only_facts_changed(run, outcome)
    if outcome.fact_changes and step.checkpoint and not run.options_for(step).auto_approve:
        held_reason = outcome.reason
        outcome.findings += finishing.findings_on(run.desk, step) if is_writing(step) else []
        _stop_at_checkpoint(run, outcome, None)
        outcome.state, outcome.reason = ("waiting", outcome.reason) if outcome.needs else ("blocked", held_reason)
    elif step.checkpoint:
        outcome.gate = gates.status_of(gates.checkpoint_for(run.desk.files[step.name], step, outcome.content), step)


def _leave_stale(run: Run, outcome: Outcome) -> None:
    step, options = outcome.step, run.options_for(outcome.step)
    will_be_offered = outcome.to_write is not None and is_edited(run.desk.files[step.name])
    will_wait = will_be_offered or (step.checkpoint and not options.auto_approve)
    outcome.state, outcome.flow = "stale", "later" if options.dry_run and not will_wait else "held"
    if will_be_offered:
        outcome.reason += "; your edit will stay"


def _stop_at_checkpoint(run: Run, outcome: Outcome, made: Made | None) -> None:
    step, files = outcome.step, run.desk.files[outcome.step.name]
    outcome.gate = gates.visit(files, outcome, _why_reopened(run, outcome))
    assert files.checkpoint is not None
    if outcome.gate == "approved":
        outcome.approval = "unreviewed" if outcome.approval == "unreviewed" else "approved"
        return
    if outcome.gate == "pending" and run.options_for(step).auto_approve and not outcome.needs:
        outcome.gate = outcome.approval = "unreviewed"
        return
    text = {f"{step.slug}.md": (outcome.text or "").encode("utf-8", "replace")}
    pending = {PENDING + path: data for path, data in (made.files if made else text).items()}
    is_new = _write(run, step, pending)
    if not (is_new and step.name not in run.selected):
        outcome.entry = replace(_entry(outcome, made or Made({})), files=(), pending=tuple(pending))
    if not outcome.needs:
        outcome.needs = "feedback" if outcome.gate == "rejected" else "decision"
        outcome.reason = _why_waiting(run, outcome)


def _why_reopened(run: Run, outcome: Outcome) -> str:
    step, files = outcome.step, run.desk.files[outcome.step.name]
    written = files.record.written
    if outcome.fact_changes:
        return facts.describe(outcome.fact_changes)
    if not is_writing(step):
        return "what it is made from changed"
    if outcome.state == "built" and outcome.reason:
        return outcome.reason
    if written is None or files.draft != written.text:
        return "the draft was edited"
    is_as_written = written.reason and outcome.facts.items() <= written.facts.items()
    return written.reason if is_as_written else "the text or one of its facts changed"


def _why_waiting(run: Run, outcome: Outcome) -> str:
    step, checkpoint = outcome.step, run.desk.files[outcome.step.name].checkpoint
    assert checkpoint is not None
    if outcome.gate == "rejected":
        return (
            "rejected; give feedback or edit the draft" if is_writing(step) else "rejected; change what it is made from"
        )
    awaited = checkpoint.decision.awaited(step.approvers)
    why = facts.describe(outcome.fact_changes) if outcome.fact_changes else checkpoint.reason
    return f"needs approval{' by ' + ', '.join(awaited) if awaited else ''}{': ' + why if why else ''}"


def _edit_belongs(run: Run, step: ExpandedStep) -> str:
    writers = [step] if is_writing(step) else [run.campaign.steps[name] for name in step.feeds[:3]]
    places = [run.location.draft(writer.slug) for writer in writers]
    return " or ".join(places if is_writing(step) else [*places, "brand.yaml", "templates/"])


def _write(run: Run, step: ExpandedStep, contents: dict[str, bytes]) -> bool:
    return run.out.write(step.name, contents, _edit_belongs(run, step), pretend=step.name not in run.selected)


def _entry(outcome: Outcome, made: Made) -> Entry:
    return Entry(
        files=tuple(made.files),
        approval=outcome.approval,
        content=outcome.content,
        made_from=made.made_from,
        sources=made.sources,
        findings=[asdict(finding) for finding in made.findings],
        metadata=outcome.metadata,
        unfilled=digest(outcome.unfilled or "") if outcome.facts else "",
        facts=outcome.facts,
    )


def _publish(run: Run, outcome: Outcome, made: Made) -> None:
    step, earlier = outcome.step, run.out.entries.get(outcome.step.name)
    # Whoever edited the pending copy meant to approve other words than these.
    run.out.refuse_edits(earlier.pending if earlier else (), _edit_belongs(run, step))
    if _write(run, step, made.files) and outcome.state == "fresh":
        outcome.state, outcome.reason = "built", _why_published(outcome, earlier)
    if outcome.state == "built" and run.options_for(step).dry_run:
        outcome.state = "stale"
    outcome.flow, outcome.entry = "go", _entry(outcome, made)


def _why_published(outcome: Outcome, earlier: Entry | None) -> str:
    if outcome.gate == "unreviewed":
        return "auto-approved"
    if outcome.gate and earlier and (earlier.pending or earlier.content != outcome.content):
        return "approved"
    if earlier is None or not earlier.files:
        return "not in out/ yet"
    if earlier.content == outcome.content:
        return "its files were missing from out/"
    if not is_writing(outcome.step):
        return "its copy, template or brand changed"
    return facts.describe(outcome.fact_changes) if outcome.fact_changes else "the draft changed"
