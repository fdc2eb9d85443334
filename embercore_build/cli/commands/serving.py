"""embercore mcp."""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path

import click

from embercore_build.cli.common import (
    DONE,
    Invocation,
    campaign_command,
    max_cost_option,
    model_option,
    provider_option,
)
from embercore_build.disk.extras import install_command
from embercore_build.errors import CampaignError


@click.command()
@click.argument("path", required=False)
@model_option
@provider_option
@max_cost_option
@campaign_command
def mcp(
    invocation: Invocation, path: str | None, model: str | None, provider: str | None, max_cost: float | None
) -> int:
    """Serve a folder of campaigns to an AI assistant, over standard input and output."""
    if not (importlib.util.find_spec("mcp") and importlib.util.find_spec("mcp.server.mcpserver")):
        message = f"This command needs version 2 of the MCP SDK. Install it: {install_command('mcp')}"
        raise CampaignError.at("missing-extra", message)
    from embercore_build.engine.options import Options
    from embercore_build.servers.fence import Fence
    from embercore_build.servers.mcp_tools import server_for

    folder = Path(invocation.folder or ".", path or ".")
    fence = Fence(folder if folder.is_dir() else invocation.target(path).root)
    # Paths in answers, and a file input's name, start here.
    os.chdir(fence.root)
    server_for(fence, Options(model=model, provider=provider, max_cost=max_cost)).run("stdio")
    return DONE
