"""Whose files hold only copy that a person approved."""

from __future__ import annotations

from embercore_build.agents.assemble.assembly import is_setting
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.run import Run


def signed_steps(run: Run) -> set[str]:
    """Resting on an approval is not enough: text that a model wrote from approved text has been read by nobody."""
    approved = [o.step for o in run.outcomes.values() if o.gate == "approved" and o.flow == "go"]
    signed = {step.name for step in approved}
    signed.update(name for step in approved if step.kind.joins for name in (*step.feeds, *step.makers))
    for name, step in run.campaign.steps.items() if signed else ():
        parts = _parts(run, step)
        if parts and signed.issuperset(parts) and all(map(is_setting, step.content)):
            signed.add(name)
    return signed


def _parts(run: Run, step: ExpandedStep) -> list[str]:
    if step.kind.is_writing:
        return []
    names = step.makers if not step.kind.assembles or step.deliverable.is_kit else step.feeds
    # A deliverable with a type leaves Athena's notes out, unless it has nothing else.
    copy = [name for name in names if not run.campaign.steps[name].kind.is_notes]
    return copy if copy and step.type else list(names)
