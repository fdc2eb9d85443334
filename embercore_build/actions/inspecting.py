"""Questions about a campaign that change nothing: its problems, its prompts, its graph."""

from __future__ import annotations

from embercore_build.campaign.loader import Campaign
from embercore_build.engine import forecast
from embercore_build.engine.kinds import finishing
from embercore_build.engine.preflight import as_errors
from embercore_build.engine.run import Run
from embercore_build.errors import CampaignError
from embercore_build.llm.model import Request


def check_every_draft(run: Run) -> None:
    """Add the findings on drafts and content that the dry run did not reach, because they are stale or held."""
    for name, step in run.campaign.steps.items():
        outcome = run.outcomes[name]
        if step.kind.is_writing and run.desk.files[name].draft is not None and outcome.needs != "draft":
            found = finishing.findings_on(run.desk, step) if not outcome.metadata else []
        else:
            found = finishing.findings_on_content(run, step)
        outcome.findings = list(dict.fromkeys([*outcome.findings, *found]))
        if run.options.strict:
            outcome.findings = list(dict.fromkeys(as_errors(outcome.findings)))


def prompts(run: Run, patterns: tuple[str, ...]) -> dict[str, tuple[str | None, Request | None]]:
    """By step: the model, and exactly what it would be sent first. For a fresh draft, that is a new start."""
    steps = [step for step in run.desk.named(patterns) if step.kind.has_draft and not step.manual]
    if not steps:
        raise CampaignError.at("bad-usage", f'No model writes "{patterns[0]}", so it has no prompt.')
    return {
        step.name: (forecast.writer_of(run, step), forecast.request_of(run, step, run.outcomes[step.name].to_write))
        for step in steps
    }


def graph_text(campaign: Campaign) -> str:
    width = max((len(name) for name in campaign.steps), default=0)
    lines = []
    for name, step in campaign.steps.items():
        kind = " ".join(filter(None, (step.agent, step.type, "[checkpoint]" if step.checkpoint else "")))
        lines.append(f"{name:<{width}}  {kind}" + (f"  <- {', '.join(step.depends_on)}" if step.depends_on else ""))
    return "\n".join(lines)


def graph_mermaid(campaign: Campaign) -> str:
    """Steps with a checkpoint are hexagons."""
    ids = {name: f"s{index}" for index, name in enumerate(campaign.steps, 1)}
    lines = ["flowchart LR"]
    for name, step in campaign.steps.items():
        label = "".join(char if char.isalnum() or char in " -_/." else f"#{ord(char)};" for char in name)
        text = f'"{label} ({step.agent})"'
        lines.append(f"    {ids[name]}{{{{{text}}}}}" if step.checkpoint else f"    {ids[name]}[{text}]")
    lines += [f"    {ids[other]} --> {ids[name]}" for name, step in campaign.steps.items() for other in step.depends_on]
    return "\n".join(lines)
