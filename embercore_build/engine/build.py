"""Builds any number of campaigns with one pool of jobs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from embercore_build.campaign.plan import has_draft
from embercore_build.engine import closing
from embercore_build.engine.hermes import Scheduler, Task
from embercore_build.engine.run import Run
from embercore_build.engine.step import run_step

# A step with no model call counts for little in the length of a chain.
_WEIGHT_WITHOUT_MODEL = 0.01


def execute(runs: Sequence[Run]) -> bool:
    """The runs share their options, reporter and models. Returns False if Ctrl-C cut them short."""
    if not runs:
        return True
    first = runs[0]
    first.reporter.planned(sum(len(run.selected) for run in runs))
    interrupted = False
    try:
        Scheduler(_tasks(runs), first.options.jobs, first.models.cancel).run()
    except KeyboardInterrupt:
        interrupted = True
    finally:
        first.models.close()
    for run in runs:
        closing.close(run, interrupted=interrupted)
    return not interrupted


def _tasks(runs: Sequence[Run]) -> list[Task]:
    tasks: list[Task] = []
    for run in runs:
        position = {name: len(tasks) + index for index, name in enumerate(run.campaign.steps)}
        for step in run.campaign.steps.values():
            weight = (has_draft(step) and not step.manual) + bool(step.reviewer) or _WEIGHT_WITHOUT_MODEL
            tasks.append(Task([position[name] for name in step.depends_on], weight, partial(run_step, run, step)))
    return tasks
