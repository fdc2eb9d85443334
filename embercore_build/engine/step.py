"""One step's way through a build: wait for its dependencies, draft, check, stop at its checkpoint, publish."""

from __future__ import annotations

import time

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.disk.files import ChangedMeanwhile
from embercore_build.engine.approval import gates, publishing, reviewing
from embercore_build.engine.drafts import drafting
from embercore_build.engine.drafts.freshness import Verdict, is_edited
from embercore_build.engine.kinds import finishing, joins, making
from embercore_build.engine.kinds.making import Made
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.preflight import as_errors
from embercore_build.engine.run import Run, Steps
from embercore_build.errors import (
    BudgetReached,
    EmbercoreError,
    Finding,
    ModelUnavailable,
    StepError,
    detail_of,
    with_detail,
)
from embercore_build.llm.exchange import Cancelled

THE_PLAN = "the plan"
# What stops every step on a model, by the code of its finding.
MODEL_STOPS = {
    "budget-reached": "the spending cap was reached",
    "unknown-price": "the model's price is not known",
    "model-unavailable": "the model is unavailable",
}
# How often a step starts over because a person saved one of its files at that very moment.
_TRIES = 5


def run_step(run: Run, step: ExpandedStep) -> Steps[None]:
    started = time.perf_counter()
    outcome = Outcome(step)
    try:
        yield from _attempts(run, outcome)
    except (ModelUnavailable, BudgetReached) as error:
        # Every other step on this model would say the same, so the build says it once.
        code = error.findings[0].code if isinstance(error, BudgetReached) else "model-unavailable"
        is_budget, message = code == "budget-reached", error.findings[0].message
        if not any(found.code == code and (is_budget or found.message == message) for found in run.findings):
            run.findings.append(with_detail(Finding("error", code, message), detail_of(error.findings[0])))
        _fail(outcome, MODEL_STOPS[code])
    except Cancelled:
        outcome.state, outcome.reason = "stale", "the build stopped calling models before its turn"
    except EmbercoreError as error:
        if error.findings[0].code == "cannot-write":
            # The next reply could not be kept either.
            run.models.cancel()
        outcome.findings += making.placed(run, step, error.findings)
        _fail(outcome, error.findings[0].message)
    outcome.findings += run.desk.files[step.name].warnings
    if outcome.flow == "held" and not outcome.held_by:
        outcome.held_by = step.name
    outcome.elapsed = round(time.perf_counter() - started, 3)
    earlier, run.outcomes[step.name] = run.outcomes.get(step.name), outcome
    if earlier and (earlier.state, outcome.state) == ("built", "fresh"):
        outcome.state, outcome.reason = earlier.state, earlier.reason
    if step.name in run.selected and not (earlier and earlier.state == outcome.state):
        run.reporter.finished(run.location, outcome)


def _fail(outcome: Outcome, reason: str) -> None:
    outcome.state, outcome.reason, outcome.flow, outcome.held_by = "failed", reason, "held", ""


def _attempts(run: Run, outcome: Outcome) -> Steps[None]:
    step = outcome.step
    for _ in range(_TRIES):
        try:
            yield from _build(run, outcome)
        except ChangedMeanwhile:
            run.desk.files[step.name].read(has_draft=step.kind.has_draft)
            vars(outcome).update(vars(Outcome(step)))
        else:
            return
    raise StepError.at("still-changing", "Something keeps saving this step's files. Build again once it has stopped.")


def _build(run: Run, outcome: Outcome) -> Steps[None]:
    step, options = outcome.step, run.options_for(outcome.step)
    files = run.desk.files[step.name]
    if run.has_asked and files.is_overtaken():
        files.read(has_draft=step.kind.has_draft)
    if step.kind.is_writing and files.checkpoint:
        entry = run.out.entries.get(step.name)
        gates.notice_approval(files, step, (run.desk.values(step), entry.facts if entry else {}))
    if not _may_start(run, outcome):
        return
    outcome.state = "fresh"
    if step.kind.has_draft:
        yield from drafting.update_draft(run, outcome)
        if outcome.to_write:
            _leave_stale(run, outcome)
            return
        if outcome.needs and (files.draft is None or outcome.needs == "draft" or not step.kind.is_writing):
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

    if gates.is_gated(run.desk, outcome):
        publishing.stop_at_checkpoint(run, outcome, made)
    if errors:
        _fail(outcome, errors[0].message if len(errors) == 1 else f"{len(errors)} errors")
    elif outcome.needs:
        outcome.state = "waiting"
    else:
        publishing.publish(run, outcome, made or making.text_files(run, outcome))


def _finish(run: Run, outcome: Outcome) -> Made | None:
    step, made = outcome.step, None
    if step.kind.is_writing:
        finishing.finish_text(run, outcome)
    elif not step.kind.joins:
        made = finishing.finish_files(run, outcome)
    elif step.checkpoint or step.outputs:
        joins.join(run.desk, outcome, run.outcomes)
    outcome.fact_changes = finishing.only_facts_changed(run, outcome)
    return made


def _may_start(run: Run, outcome: Outcome) -> bool:
    step, options = outcome.step, run.options_for(outcome.step)
    # What was sent no longer follows anything.
    sent = run.desk.files[step.name].record.frozen if step.kind.is_writing else {}
    upstream = [] if sent else [run.outcomes[name] for name in step.depends_on]
    approvals = {sent.get("approval"), *(other.approval for other in upstream)}
    if run.plan_status == "pending" and options.auto_approve:
        approvals.add("unreviewed")
    elif run.plan_status in ("pending", "rejected"):
        outcome.held_by = THE_PLAN
    outcome.approval = next((found for found in ("unreviewed", "approved") if found in approvals), "not-required")
    outcome.held_by = outcome.held_by or next((other.held_by for other in upstream if other.flow == "held"), "")
    outcome.gates_above = frozenset().union(*({o.step.name} if o.gate else o.gates_above for o in upstream))
    if run.has_asked and not outcome.held_by:
        # The build comes back to that step, and then to this one.
        outcome.held_by = min((name for name in outcome.gates_above if run.desk.files[name].is_overtaken()), default="")
    later = next((other for other in upstream if other.flow == "later"), None)
    if not outcome.held_by and (later is None or step.manual):
        return True

    verdict = drafting.verdict_on(run, step) if step.kind.has_draft else Verdict("use")
    rewritten = next((name for name in step.feeds if run.outcomes[name].to_write), None)
    if verdict.action == "write":
        outcome.to_write = verdict
    elif rewritten and step.kind.has_draft and not step.manual:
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
    if step.name in run.redo:
        outcome.reason += "; give --redo again once that is through"
    if verdict.action == "use" and not outcome.to_write:
        _look_while_held(run, outcome)
    return False


def _look_while_held(run: Run, outcome: Outcome) -> None:
    """A new value reopens every checkpoint that shows it at once, held or not, so that one approval can cover them."""
    step = outcome.step
    if step.kind.is_writing:
        finishing.fill_in(run.desk, outcome)
    elif step.kind.joins and step.checkpoint and all(run.outcomes[name].text for name in step.makers):
        joins.join(run.desk, outcome, run.outcomes)
    else:
        return
    outcome.fact_changes = finishing.only_facts_changed(run, outcome)
    if outcome.fact_changes and step.checkpoint and not run.options_for(step).auto_approve:
        held_reason = outcome.reason
        outcome.findings += finishing.findings_on(run.desk, step) if step.kind.is_writing else []
        publishing.stop_at_checkpoint(run, outcome, None)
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
