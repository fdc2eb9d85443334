"""The second pair of eyes: another model reads finished text, once for each content, and may block it."""

from __future__ import annotations

import json
from dataclasses import asdict, replace

from embercore_build.engine.approval import gates
from embercore_build.engine.drafts.formatted import note_presented
from embercore_build.engine.kinds.writing import writing_request
from embercore_build.engine.models import stored_name
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run, Steps
from embercore_build.errors import Finding
from embercore_build.store.records import Review, ReviewFinding
from embercore_build.text.plain import digest

CODE = "review"
BLOCKED = "the reviewing model blocked it"


def stored_findings(run: Run, outcome: Outcome) -> list[Finding] | None:
    """What the stored review of the outcome's content found. None if there is none for today's facts."""
    step = outcome.step
    review, facts = gates.review_of(run.desk, outcome), _facts_hash(run, outcome)
    if review and "facts" not in review:
        # Format 1 did not note what a review was given. It stands until the facts next change.
        files = run.desk.files[step.name]
        reviews = {
            content: each | {"facts": each.get("facts", facts)} for content, each in files.record.reviews.items()
        }
        files.save_record(replace(files.record, reviews=reviews))
    elif review is None or review["facts"] != facts:
        return None
    found = () if CODE in step.ignore else review["findings"]
    return [
        Finding(each["severity"], CODE, each["message"], run.location.draft(step.slug), each["line"]) for each in found
    ]


def _facts_hash(run: Run, outcome: Outcome) -> str:
    return digest(json.dumps(run.desk.facts(outcome.step), sort_keys=True))


def have_reviewed(run: Run, outcome: Outcome) -> Steps[None]:
    from embercore_build.agents.write.reviewer import review

    step, text = outcome.step, outcome.finished.text or ""
    session = run.models.session(run.campaign, run.models.helper(run.campaign, step.reviewer or ""))
    session.is_shared = run.shares_its_prompt(step, session.name, reviewing=True)
    request = writing_request(run.desk, step)
    result = yield from run.ask(step, "reviewing", [session], lambda: review(text, request, session))
    files = run.desk.files[step.name]
    files.read_checkpoint()
    files.read_record()
    note_presented(files, outcome.finished.unfilled or "")
    # The checkpoint first: with the verdict alone on disk, an earlier approval would let the text through.
    if result.verdict == "block":
        gates.reopen(files, step, outcome.finished.content, BLOCKED)
    findings = [ReviewFinding(severity=f.severity, message=f.message, line=f.line) for f in result.findings]
    stored: Review = {
        "model": stored_name(session.name),
        "verdict": result.verdict,
        "findings": findings,
        "facts": _facts_hash(run, outcome),
        "usage": asdict(session.worth),
    }
    files.save_record(replace(files.record, reviews={**files.record.reviews, outcome.finished.content: stored}))
