"""Athena as a library: plan from a brief with no campaign folder, and read, check and write plans."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from embercore_build import limits
from embercore_build.agents.plan.request import MAX_STEPS
from embercore_build.campaign.location import Location
from embercore_build.campaign.plan import writer as plan_writer
from embercore_build.campaign.plan.model import Plan, Step
from embercore_build.campaign.plan.reader import read_plan
from embercore_build.disk import files
from embercore_build.errors import CampaignError, EmbercoreError, has_errors

if TYPE_CHECKING:
    from embercore_build.library.hestia import Hestia

_FILE = "plan.yaml"


def parse_plan(text: str | bytes) -> Plan:
    """A valid plan from YAML or JSON, in either spelling. Raises CampaignError with every mistake and its line."""
    if not isinstance(text, str | bytes):
        raise _bad(f"parse_plan takes a plan's text or bytes, not {type(text).__name__}.")
    if len(text) > limits.TEXT_FILE_BYTES:
        raise CampaignError.at("too-large", f"A plan can have {limits.TEXT_FILE_BYTES:,} bytes at most.", _FILE)
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    plan, findings = read_plan(files.decode(data, _FILE), _FILE)
    if has_errors(findings):
        raise CampaignError.of(findings)
    return plan


def validate_plan(plan: Plan) -> None:
    """Raises CampaignError with every mistake that the plan alone shows. A build also checks it against its brief."""
    # Reading it back also finds values of the wrong kind, which a Plan that was made in code may hold.
    parse_plan(to_yaml(plan))


def to_yaml(plan: Plan) -> str:
    """YAML that `parse_plan` reads as the same plan."""
    if not isinstance(plan, Plan) or not all(isinstance(step, Step) for step in plan.steps):
        raise _bad("This should be a Plan whose steps are Steps. To read a plan's text, use parse_plan.")
    return plan_writer.to_yaml(plan)


class Athena:
    """The planner. The model is chosen as a build chooses it, and the same request is paid for only once."""

    parse_plan = staticmethod(parse_plan)
    validate_plan = staticmethod(validate_plan)
    to_yaml = staticmethod(to_yaml)

    def __init__(self, model: str | None = None, provider: str | None = None, hestia: Hestia | None = None) -> None:
        for label, value in (("model", model), ("provider", provider)):
            if not isinstance(value, str | None):
                raise _bad(f"{label} should be text, not {type(value).__name__}.")
        self._model, self._provider, self._hestia = model, provider, hestia

    def generate_plan(
        self,
        brief: str,
        *,
        name: str = "untitled-plan",
        workflow: str = "custom",
        agents: Sequence[str] = (),
        max_steps: int = MAX_STEPS,
    ) -> Plan:
        """A plan that builds with this brief. With a Hestia it is saved there too, and waits for approval.

        Raises CampaignError for a bad request, and ModelError if the model gives no valid plan.
        """
        from embercore_build.actions.planning.planning import start_editions, write_plan

        if not all(isinstance(text, str) for text in (brief, name, workflow)):
            raise _bad("brief, name and workflow should be text.")
        if type(max_steps) is not int or max_steps < 1:
            raise _bad(f"max_steps should be a whole number from 1 up, not {max_steps!r}.")
        if not isinstance(agents, str | list | tuple):
            raise _bad(f"agents should be a list of names, not {type(agents).__name__}.")
        if not brief.strip():
            raise _bad("brief is empty. Say what the campaign is about.")
        # A plan is tried out as a campaign, so it needs a folder for a moment.
        with tempfile.TemporaryDirectory() as folder:
            # The top of a repository, so that no workspace above it is looked for.
            Path(folder, ".git").mkdir()
            planned = write_plan(
                Path(folder),
                brief,
                name=name.strip() or "untitled-plan",
                workflow=workflow,
                agents=agents,
                max_steps=max_steps,
                model=self._model,
                provider=self._provider,
            )
        if self._hestia is not None:
            plan_id = self._hestia.save_plan(planned.plan.name, planned.text, brief, needs_approval=True)
            start_editions(Location(self._hestia.path / plan_id / _FILE), planned.plan)
        return planned.plan


def _bad(message: str) -> EmbercoreError:
    return CampaignError.at("bad-request", message)
