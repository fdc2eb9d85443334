"""Warnings about what the embedded model is asked to do. They are about a call, so only its build reports them."""

from __future__ import annotations

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.drafts.freshness import Verdict
from embercore_build.engine.forecast import writer_of
from embercore_build.engine.kinds.writing import writing_request
from embercore_build.engine.run import Run
from embercore_build.errors import Finding
from embercore_build.llm.choice import is_local


def warn_before_writing(run: Run, step: ExpandedStep, verdict: Verdict) -> None:
    run.models.caution(run.location, _cautions(run, step, verdict))


def cautions_of(run: Run, *, forecasts: bool) -> list[Finding]:
    """On what was written, and with `forecasts` on what would be."""
    found = list(run.models.cautions.get(run.location, ()))
    for outcome in run.selected_outcomes() if forecasts else ():
        if outcome.to_write:
            found += _cautions(run, outcome.step, outcome.to_write)
    return list(dict.fromkeys(found))


def _cautions(run: Run, step: ExpandedStep, verdict: Verdict) -> list[Finding]:
    model = writer_of(run, step) or ""
    if not (step.kind.has_draft and is_local(model)):
        return []
    from embercore_build.agents.small.cautions import cautions_for

    return cautions_for(writing_request(run.desk, step, verdict), model)
