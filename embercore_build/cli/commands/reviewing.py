"""embercore review."""

from __future__ import annotations

from collections import Counter

import click

from embercore_build.cli.common import (
    DONE,
    Invocation,
    campaign_command,
    max_cost_option,
    model_option,
    provider_option,
)
from embercore_build.report.commands import command_for
from embercore_build.text.printable import safe


@click.command()
@click.argument("path", required=False)
@click.option("--as", "role", metavar="ROLE", help="Your role, where a checkpoint has approvers.")
@click.option("--html", metavar="FILE", help="Ask nothing: write a printable page of what waits.")
@model_option
@provider_option
@max_cost_option
@campaign_command
def review(
    invocation: Invocation,
    path: str | None,
    role: str | None,
    html: str | None,
    model: str | None,
    provider: str | None,
    max_cost: float | None,
) -> int:
    """Read each waiting text, decide on it, and build on."""
    if html is not None:
        if role:
            raise click.UsageError("The page shows what waits for every role. Leave out --as.")
        return _write_page(invocation, path, html)

    from embercore_build.cli.terminal import summary
    from embercore_build.cli.terminal.sitting import Sitting
    from embercore_build.engine.options import Options
    from embercore_build.llm.budget import Budget

    cap = None if max_cost is None else Budget(max_cost, "--max-cost")
    options = Options(model=model, provider=provider, max_cost=max_cost, shared_cap=cap)
    build = Sitting(invocation, invocation.target(path), options, role).hold()
    summary.show_build(invocation, build)
    return summary.exit_code(build)


def _write_page(invocation: Invocation, path: str | None, file: str) -> int:
    from embercore_build.actions.review_page import write_review_page
    from embercore_build.cli.terminal.wording import count

    location = invocation.campaign(path)
    states = Counter("waiting" if step.is_undecided else step.state for step in write_review_page(location, file).steps)
    invocation.say(safe(f"Wrote {file}, with {count(states['waiting'], 'item')} to decide on."))
    if states["waiting"]:
        approve = command_for(location, "approve", "--all", "--shown")
        invocation.say(safe(f"Once all of it is approved: {approve}"))
    if left_out := states["stale"] + states["failed"]:
        status = command_for(location, "status")
        invocation.say(safe(f"It leaves out {count(left_out, 'stale or failed step')}. See: {status}"))
    return DONE
