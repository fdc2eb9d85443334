"""The one place that picks a step's work by its kind."""

from __future__ import annotations

from typing import Protocol

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.desk import Desk
from embercore_build.engine.drafts.freshness import Verdict
from embercore_build.engine.kinds import archiving, assembling, joining, translating, writing
from embercore_build.engine.kinds.call import Call
from embercore_build.engine.outcome import Finished
from embercore_build.engine.run import Run, Steps


class Work(Protocol):
    def call(self, desk: Desk, step: ExpandedStep, verdict: Verdict | None) -> Call | None:
        """What a model is asked for its draft. With no verdict, that is a fresh start. None if it has no draft."""

    def finish(self, run: Run, step: ExpandedStep) -> Finished | Steps[Finished]:
        """From its draft, or from its dependencies."""


_WORK: dict[str, Work] = {
    "write": writing,
    "translate": translating,
    "assemble": assembling,
    "join": joining,
    "archive": archiving,
}


def work_of(step: ExpandedStep) -> Work:
    return _WORK[step.kind.work]
