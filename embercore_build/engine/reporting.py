"""A run's outcomes as the pages show them. Nothing here may differ between two builds of the same files."""

from __future__ import annotations

from collections.abc import Iterable

from embercore_build.engine.drafts import facts
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.report.model import Overview, StepOverview

_MARKS = ("unreviewed", "rejected")


def fact_summary(outcomes: Iterable[Outcome]) -> tuple[str, ...]:
    """One line on the facts that changed, and on whether an approval would cover anything else."""
    outcomes = list(outcomes)
    changed = [
        o for o in outcomes if o.fact_changes and (o.gate != "approved" if o.step.checkpoint else o.state != "fresh")
    ]
    counted = {outcome.step.name for outcome in changed}
    # A joining step repeats its feeds' places.
    own = [o for o in changed if not o.step.kind.joins or counted.isdisjoint(o.step.feeds)]
    undecided = (
        o for o in outcomes if o.needs or o.gate not in (None, "approved") or o.state == "failed" or o.to_write
    )
    others = sum(not o.fact_changes or o.state == "failed" or o.needs == "choice" for o in undecided)
    return (facts.describe((change for o in own for change in o.fact_changes), others),) if own else ()


def overview_of(run: Run) -> Overview:
    campaign = run.campaign
    outcomes = [run.outcomes[name] for name in campaign.steps]
    return Overview(
        name=campaign.name,
        description=campaign.plan.description,
        steps=tuple(_step(run, outcome) for outcome in outcomes),
        brand=campaign.kit,
        plan_file=campaign.plan_file,
        plan_approval=run.plan_status,
        limits=campaign.rules.limits,
        findings=tuple(run.findings),
        notes=(*fact_summary(o for o in outcomes if o.step.checkpoint), *campaign.notes),
    )


def _step(run: Run, outcome: Outcome) -> StepOverview:
    step, entry, files = outcome.step, outcome.entry, run.desk.files[outcome.step.name]
    is_ready = outcome.flow == "go" and (outcome.state != "stale" or run.options.dry_run)
    decision = files.checkpoint.decision if files.checkpoint and outcome.gate else None
    signatures = (
        [who for role, who in decision.signed.items() if decision.approvers.get(role) == "approved"] if decision else []
    )
    if decision and outcome.gate == "approved" and not signatures:
        signatures = [decision.approved_by]
    record = files.record
    has_text = step.kind.is_writing or step.kind.joins
    offered = (files.offer_copy or (record.offer and record.offer.text)) if outcome.needs == "choice" else None
    return StepOverview(
        name=step.name,
        agent=step.agent,
        type=step.type,
        catalog=run.campaign.catalog,
        platform=step.constraints.platform,
        locale=step.locale,
        format=step.constraints.format,
        state="ready" if is_ready else outcome.state,
        reason="" if is_ready else outcome.reason,
        depends_on=step.depends_on,
        approval=outcome.gate or (entry.approval if is_ready and entry and entry.approval in _MARKS else None),
        # "Name <address>, time": the pages show the name alone.
        approved_by=tuple(dict.fromkeys(name.partition(" <")[0] for name in signatures if name)),
        is_unsigned=bool(is_ready and entry and entry.files and entry.approval == "approved" and not entry.signed),
        is_undecided=outcome.is_undecided,
        awaited_roles=decision.awaited(step.approvers) if decision else (),
        feedback=decision.feedback if decision else "",
        findings=tuple(outcome.findings),
        files=(entry.pending or entry.files) if entry else (),
        outdated=bool(entry and entry.outdated and not entry.pending),
        draft_file=run.location.draft(step.slug) if step.kind.has_draft else None,
        text=outcome.text if has_text else None,
        approved_text=_approved_text(run, outcome),
        offered_text=facts.finished_or_as_is(offered, run.desk.values(step)) if offered else None,
        content_hash=outcome.content or None,
    )


def _approved_text(run: Run, outcome: Outcome) -> str | None:
    step, approved = outcome.step, run.desk.files[outcome.step.name].record.approved
    if approved is None or not step.kind.has_text:
        return None
    # A joining step keeps each fact as "feed: name".
    values = {name.rpartition(": ")[2]: value for name, value in approved.facts.items()}
    return facts.finished_or_as_is(approved.text, values)
