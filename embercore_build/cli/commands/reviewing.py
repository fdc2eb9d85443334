"""embercore review."""

from __future__ import annotations

from email.utils import parseaddr
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from embercore_build.campaign.location import Location


def _address(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and "@" not in parseaddr(value)[1].strip("@"):
        raise click.BadParameter("give one mail address, such as ada@example.com")
    return value and parseaddr(value)[1]


@click.command()
@click.argument("path", required=False)
@click.option("--as", "role", metavar="ROLE", help="Your role, where a checkpoint has approvers.")
@click.option("--html", metavar="FILE", help="Ask nothing: write a page of what waits, to answer by mail.")
@click.option("--reply-to", metavar="ADDRESS", callback=_address, help="Where that mail goes. Default: git's user.")
@click.option("--docx", metavar="FILE", help="Ask nothing: write the same as a Word file.")
@model_option
@provider_option
@max_cost_option
@campaign_command
def review(
    invocation: Invocation,
    path: str | None,
    role: str | None,
    html: str | None,
    reply_to: str | None,
    docx: str | None,
    model: str | None,
    provider: str | None,
    max_cost: float | None,
) -> int:
    """Read each waiting text, decide on it, and build on."""
    if reply_to and html is None:
        raise click.UsageError("--reply-to goes with --html.")
    if html is not None or docx is not None:
        if role:
            raise click.UsageError("The file shows what waits for every role. Leave out --as.")
        return _write_review(invocation, invocation.campaign(path), html, docx, reply_to)

    from embercore_build.cli.terminal import summary
    from embercore_build.cli.terminal.sitting import Sitting
    from embercore_build.engine.options import Options
    from embercore_build.llm.budget import Budget

    cap = None if max_cost is None else Budget(max_cost, "--max-cost")
    options = Options(model=model, provider=provider, max_cost=max_cost, shared_cap=cap)
    build = Sitting(invocation, invocation.target(path), options, role).hold()
    summary.show_build(invocation, build)
    return summary.exit_code(build)


def _write_review(
    invocation: Invocation, location: Location, html: str | None, docx: str | None, reply_to: str | None
) -> int:
    from embercore_build.actions.exchange.sending import own_address, write_review
    from embercore_build.cli.terminal.wording import count

    reply_to = reply_to or (own_address(location) if html else "")
    packet = write_review(location, html=html, docx=docx, reply_to=reply_to)
    files = " and ".join(filter(None, (html, docx)))
    covered = f" They cover {count(len(packet.steps), 'text')}." * (len(packet.steps) > len(packet.items))
    invocation.say(safe(f"Wrote {files}, with {count(len(packet.items), 'item')} to decide on.{covered}"))
    if html and packet.items:
        invocation.say(
            safe(f"Answers go to {reply_to}." if reply_to else "Its links have no address: give --reply-to.")
        )
    if left_out := sum(step.state in ("stale", "failed") for step in packet.report.steps if not step.is_undecided):
        status = command_for(location, "status")
        invocation.say(safe(f"It leaves out {count(left_out, 'stale or failed step')}. See: {status}"))
    if packet.items:
        invocation.say(safe(f"Once all of it is approved: {command_for(location, 'approve', '--all', '--shown')}"))
    return DONE
