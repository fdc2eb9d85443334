"""From a step's draft, or its dependencies, to its finished content: facts filled in, checked and hashed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, replace

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.checks.facts import spelled_out
from embercore_build.checks.metadata import measure
from embercore_build.checks.run import check_content, check_draft, gaps_in
from embercore_build.engine.desk import Desk
from embercore_build.engine.drafts.facts import FactChange, fact_changes, remembering, values_used
from embercore_build.engine.kinds import making
from embercore_build.engine.kinds.making import Made
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.errors import Finding
from embercore_build.text.plain import digest


def fill_in(desk: Desk, outcome: Outcome) -> None:
    """A writing step's text. Raises CampaignError if its front matter cannot be read."""
    step = outcome.step
    draft, outcome.unfilled = desk.draft_of(step.name), desk.settled(step.name)
    outcome.text = desk.finished(step, draft)
    outcome.facts = values_used(draft, desk.values(step))
    outcome.content = digest(outcome.text if outcome.unfilled == draft else desk.finished(step, outcome.unfilled))


def findings_on(desk: Desk, step: ExpandedStep) -> list[Finding]:
    draft = desk.draft_of(step.name)
    # What was sent is past mending: a rule that came later does not apply to it.
    sent = desk.files[step.name].record.frozen.get("draft")
    was_sent = sent and sent in (digest(draft), digest(desk.settled(step.name)))
    return [] if was_sent else check_draft(draft, desk.standard(step))


def findings_on_content(run: Run, step: ExpandedStep) -> list[Finding]:
    if not step.content or run.desk.frozen(step):
        return []
    standard = run.desk.standard(step)
    return making.placed(run, step, (*check_content(step.content, standard), *gaps_in(step.planned.content, standard)))


def finish_text(run: Run, outcome: Outcome) -> None:
    desk, step = run.desk, outcome.step
    fill_in(desk, outcome)
    outcome.findings += findings_on(desk, step)
    outcome.metadata = _metadata(desk, outcome)
    _remember_values(desk, outcome, shown=outcome.facts)


def _remember_values(desk: Desk, outcome: Outcome, shown: Iterable[str] = ()) -> None:
    """Note the values that the text spells out, and those of the facts `shown`, to know them once they are former."""
    files, facts = desk.files[outcome.step.name], desk.facts(outcome.step)
    known = files.record.written.facts if files.record.written else {}
    if newer := {name: value for name, value in facts.items() if known.get(name) != value}:
        names = (*shown, *(name for name, _ in spelled_out(outcome.unfilled or "", newer)))
        seen = remembering(files.record.seen_facts, ((name, newer[name]) for name in names if name in newer))
        files.save_record(replace(files.record, seen_facts=seen))


def _metadata(desk: Desk, outcome: Outcome) -> dict[str, object]:
    measured = asdict(measure(outcome.text or "", desk.standard(outcome.step), outcome.step.tone))
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in measured.items() if value is not None
    }


def finish_files(run: Run, outcome: Outcome) -> Made:
    """A Hephaestus or Hestia step's files."""
    step = outcome.step
    made = making.deliverable(run, step) if step.kind.assembles else making.archive(run, step)
    outcome.findings += [found for found in making.placed(run, step, made.findings) if found.code not in step.ignore]
    outcome.findings += findings_on_content(run, step)
    outcome.identity, outcome.exact_identity = made.identity, made.exact_identity
    outcome.unfilled = "\n".join(step.content.values())
    outcome.facts = values_used(outcome.unfilled, run.desk.facts(step))
    if step.content:
        _remember_values(run.desk, outcome)
    seal = run.desk.files[step.name].record.seal
    if seal.get("identity") in (made.identity, made.exact_identity) and "content" in seal:
        # Only a new release of embercore can have changed the bytes, and an upgrade loses no approval.
        outcome.content = seal["content"]
    else:
        outcome.content = digest(json.dumps(sorted((path, digest(data)) for path, data in made.files.items())))
    return made


def only_facts_changed(run: Run, outcome: Outcome) -> tuple[FactChange, ...]:
    """The facts that changed since the text was approved or, with no checkpoint, built; none if more did."""
    step, unfilled = outcome.step, outcome.unfilled or ""
    if step.checkpoint:
        approved = run.desk.files[step.name].record.approved
        before = approved.facts if approved and approved.text == unfilled else None
    else:
        entry = run.out.entries.get(step.name)
        before = entry.facts if entry and entry.facts and entry.unfilled == digest(unfilled) else None
    if before is None or before == outcome.facts:
        return ()
    if not step.kind.joins:
        return fact_changes(unfilled, before, outcome.facts)
    changes: list[FactChange] = []
    for feed in map(run.outcomes.__getitem__, step.feeds):
        earlier = {name: before.get(f"{feed.step.name}: {name}", value) for name, value in feed.facts.items()}
        changes += fact_changes(feed.unfilled or "", earlier, feed.facts)
    return tuple(changes)
