"""The last of a step: it stops at its checkpoint with its result in out/pending/, or puts that result in out/."""

from __future__ import annotations

from dataclasses import replace

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.approval import gates
from embercore_build.engine.drafts import facts
from embercore_build.engine.drafts.formatted import says_the_same
from embercore_build.engine.kinds import joins
from embercore_build.engine.kinds.making import Made
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.store.manifest import Entry
from embercore_build.store.out import PENDING
from embercore_build.text.plain import digest


def stop_at_checkpoint(run: Run, outcome: Outcome, made: Made | None) -> None:
    step, files = outcome.step, run.desk.files[outcome.step.name]
    if not step.checkpoint:
        # It is here for a block or a rejection, which is more than a change of facts.
        outcome.fact_changes = ()
    gates.note_what_is_asked(run.desk, outcome)
    outcome.gate = gates.visit(files, outcome, _why_reopened(run, outcome))
    assert files.checkpoint is not None
    if outcome.gate == "approved":
        joins.remember_feeds(run.desk, step)
        outcome.approval = "unreviewed" if outcome.approval == "unreviewed" else "approved"
        return
    if outcome.gate == "pending" and run.options_for(step).auto_approve and not outcome.needs:
        outcome.gate = outcome.approval = "unreviewed"
        return
    text = {f"{step.slug}.md": (outcome.text or "").encode("utf-8", "replace")}
    pending = {PENDING + path: data for path, data in (made.files if made else text).items()}
    outcome.is_newly_pending = _write(run, step, pending)
    if not (outcome.is_newly_pending and step.name not in run.selected):
        outcome.entry = replace(_entry(run, outcome, made or Made({})), files=(), pending=tuple(pending))
    if not outcome.needs:
        outcome.needs = "feedback" if outcome.gate == "rejected" else "decision"
        outcome.reason = _why_waiting(run, outcome)


def _why_reopened(run: Run, outcome: Outcome) -> str:
    step, files = outcome.step, run.desk.files[outcome.step.name]
    written = files.record.written
    if outcome.fact_changes:
        return facts.describe(outcome.fact_changes)
    if not step.kind.is_writing:
        return "what it is made from changed"
    if outcome.state == "built" and outcome.reason:
        return outcome.reason
    if (
        files.record.approved
        and files.draft != files.record.approved.text
        and says_the_same(files.record.approved.text, files.draft or "")
    ):
        return "only its spacing changed, in a way that readers will see"
    if written is None or files.draft != written.text:
        return "the draft was edited"
    is_as_written = written.reason and outcome.facts.items() <= written.facts.items()
    return written.reason if is_as_written else "the text or one of its facts changed"


def _why_waiting(run: Run, outcome: Outcome) -> str:
    step, checkpoint = outcome.step, run.desk.files[outcome.step.name].checkpoint
    assert checkpoint is not None
    if outcome.gate == "rejected":
        return (
            "rejected; give feedback or edit the draft"
            if step.kind.is_writing
            else "rejected; change what it is made from"
        )
    awaited = checkpoint.decision.awaited(step.approvers)
    why = facts.describe(outcome.fact_changes) if outcome.fact_changes else checkpoint.reason
    return f"needs approval{' by ' + ', '.join(awaited) if awaited else ''}{': ' + why if why else ''}"


def _edit_belongs(run: Run, step: ExpandedStep) -> str:
    writers = [step] if step.kind.is_writing else [run.campaign.steps[name] for name in step.feeds[:3]]
    places = [run.location.draft(writer.slug) for writer in writers]
    return " or ".join(places if step.kind.is_writing else [*places, "brand.yaml", "templates/"])


def _write(run: Run, step: ExpandedStep, contents: dict[str, bytes]) -> bool:
    return run.out.write(step.name, contents, _edit_belongs(run, step), pretend=step.name not in run.selected)


def _entry(run: Run, outcome: Outcome, made: Made) -> Entry:
    step = outcome.step
    above = (run.outcomes.get(name) for name in (*step.depends_on, *step.feeds))
    return Entry(
        rests_on={other.step.name: other.content for other in above if other and other.gate},
        files=tuple(made.files),
        approval=outcome.approval,
        content=outcome.content,
        made_from=made.made_from,
        sources=made.sources,
        findings=made.findings,
        metadata=outcome.metadata,
        unfilled=digest(outcome.unfilled or "") if outcome.facts else "",
        facts=outcome.facts,
    )


def publish(run: Run, outcome: Outcome, made: Made) -> None:
    step, earlier = outcome.step, run.out.entries.get(outcome.step.name)
    # Whoever edited the pending copy meant to approve other words than these.
    run.out.refuse_edits([PENDING + path for path in (f"{step.slug}.md", *made.files)], _edit_belongs(run, step))
    known = {path: run.out.hashes.get(path) for path in made.files}
    if _write(run, step, made.files) and outcome.state == "fresh":
        is_missing = all(known[path] in (None, digest(data)) for path, data in made.files.items())
        outcome.state, outcome.reason = "built", _why_published(outcome, earlier, is_missing)
    if outcome.state == "built" and run.options_for(step).dry_run:
        outcome.state = "stale"
    outcome.identity, outcome.exact_identity = made.identity, made.exact_identity
    outcome.flow, outcome.entry = "go", _entry(run, outcome, made)


def _why_published(outcome: Outcome, earlier: Entry | None, is_missing: bool) -> str:
    if outcome.gate == "unreviewed":
        return "auto-approved"
    if outcome.gate and earlier and (earlier.pending or earlier.content != outcome.content):
        return "approved"
    if earlier is None or not earlier.files:
        return "new in out/"
    if earlier.content == outcome.content:
        return "its files were missing from out/" if is_missing else "it is formatted anew"
    if not outcome.step.kind.is_writing:
        return "its copy, template or brand changed"
    return facts.describe(outcome.fact_changes) if outcome.fact_changes else "the draft changed"
