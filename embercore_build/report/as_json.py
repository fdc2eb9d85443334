"""A build as JSON. Scripts rely on these names, so they only ever gain keys."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from embercore_build.errors import Finding

if TYPE_CHECKING:
    from embercore_build.actions.building import Build
    from embercore_build.engine.outcome import Outcome
    from embercore_build.engine.run import Run
    from embercore_build.llm.model import Usage

JSON_VERSION = 1


def finding_json(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in ("severity", "code", "message", "file", "line")}


def empty_report(status: str, findings: Iterable[Finding] = ()) -> dict[str, Any]:
    listed = [finding_json(finding) for finding in findings]
    return {
        "version": JSON_VERSION,
        "status": status,
        "run_id": None,
        "calls": 0,
        "cost_usd": 0.0,
        "findings": listed,
        "steps": [],
    }


def spending_json(run_id: str | None, usage: Usage) -> dict[str, Any]:
    return {"run_id": run_id, "calls": usage.calls, "cost_usd": usage.cost_usd}


def build_report(build: Build) -> dict[str, Any]:
    """Paths start at the folder that was built. The top-level findings include every step's."""
    from embercore_build.engine.closing import status_of
    from embercore_build.engine.reporting import fact_summary

    target = build.target
    findings: list[Finding] = []
    steps, campaigns, notes = [], [], []
    for location, error in build.broken.items():
        findings += _under(target.prefix(location), error.findings)
        campaigns.append({"name": None, "path": target.label(location), "status": "failed"})
    for run in build.runs:
        prefix, label = target.prefix(run.location), target.label(run.location)
        outcomes = run.selected_outcomes()
        findings += _under(prefix, [*run.findings, *(found for outcome in outcomes for found in outcome.findings)])
        where = {} if target.is_single else {"campaign": label}
        steps += [{**_step_json(run, outcome, prefix), **where} for outcome in outcomes]
        campaigns.append({"name": run.campaign.name, "path": label, "status": status_of(run)})
        notes += [*fact_summary(outcomes), *run.campaign.notes]
    report = empty_report(build.status, findings)
    report |= {**spending_json(build.run_id, build.usage), "steps": steps, "notes": notes}
    return report if target.is_single else {**report, "campaigns": campaigns}


def _under(prefix: str, findings: Iterable[Finding]) -> list[Finding]:
    return [replace(found, file=prefix + found.file) if found.file and prefix else found for found in findings]


def _step_json(run: Run, outcome: Outcome, prefix: str) -> dict[str, Any]:
    paths = outcome.entry.files if outcome.entry and outcome.flow == "go" else ()
    return {
        "name": outcome.step.name,
        "agent": outcome.step.agent,
        "state": outcome.state,
        "reason": outcome.reason,
        "elapsed": outcome.elapsed,
        "outputs": [prefix + run.location.out(path) for path in paths],
        "findings": [finding_json(finding) for finding in _under(prefix, outcome.findings)],
        **({"metadata": outcome.metadata} if outcome.metadata else {}),
    }
