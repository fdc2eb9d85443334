"""Reads all that people wrote into one Campaign, or reports every mistake at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from embercore_build import files
from embercore_build.campaign import brief as briefs
from embercore_build.campaign import memory, placeholders
from embercore_build.campaign.brand import BrandKit, BrandRules
from embercore_build.campaign.brand_reader import read_brand
from embercore_build.campaign.brief import Brief
from embercore_build.campaign.expansion import ExpandedStep, Expansion, names_used
from embercore_build.campaign.inputs import read_inputs, read_named_file
from embercore_build.campaign.instances import InstanceReader
from embercore_build.campaign.location import Location
from embercore_build.campaign.models import ModelSettings
from embercore_build.campaign.outputs import output_mistakes
from embercore_build.campaign.plan import PLATFORM_ALIASES, Plan, key_line
from embercore_build.campaign.plan_reader import model_settings, read_plan
from embercore_build.campaign.shapes import Fields, read_document
from embercore_build.campaign.sources import Sources
from embercore_build.campaign.strict_yaml import Document
from embercore_build.campaign.workspace import WORKSPACE
from embercore_build.errors import CampaignError, Finding, has_errors, suggest

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Campaign:
    location: Location
    plan: Plan
    # In dependency order.
    steps: Mapping[str, ExpandedStep]
    brief: Brief
    kit: BrandKit
    rules: BrandRules
    models: ModelSettings
    inputs: Mapping[str, str]
    # Inputs that no placeholder names. They go to every writing step.
    loose_inputs: tuple[str, ...]
    # Texts by file name: what steps name as `context`, guides/ by type or platform, templates/prompts/.
    context: Mapping[str, str]
    guides: Mapping[str, str]
    prompt_overrides: Mapping[str, str]
    memory: str
    warnings: tuple[Finding, ...]
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.plan.name or self.location.plan_file.stem

    @property
    def plan_file(self) -> str:
        return self.location.plan_file.name

    def sources(self) -> Sources:
        return Sources(self.location.boundary, self.location.folders)


def read_workspace(location: Location, findings: list[Finding]) -> Fields:
    if location.workspace_file is None:
        return Fields()
    name = location.shown(location.workspace_file)
    document = Document(location.read(name) or "", name)
    fields = read_document(document, WORKSPACE, "the workspace")
    findings += document.findings
    return fields


def load_campaign(location: Location, given_inputs: Mapping[str, str] | None = None) -> Campaign:
    """Raises CampaignError with every finding if there is an error."""
    findings: list[Finding] = []
    file = location.plan_file.name

    def attempt(read: Callable[[], T], fallback: T) -> T:
        try:
            return read()
        except CampaignError as error:
            findings.extend(error.findings)
            return fallback

    plan, plan_findings = attempt(lambda: read_plan(_plan_text(location), file), None) or (Plan(), [])
    read_brief = attempt(lambda: briefs.read_brief(location.read(briefs.FILE) or ""), None)
    brief, brief_findings = read_brief or (Brief(), [])
    findings += plan_findings + brief_findings
    workspace = attempt(lambda: read_workspace(location, findings), Fields())
    kit, rules = attempt(lambda: read_brand(location, workspace, findings), (BrandKit(), BrandRules()))
    no_inputs = {entry.name: "" for entry in plan.inputs}
    inputs = attempt(lambda: read_inputs(location, plan, given_inputs or {}, findings), no_inputs)
    models = ModelSettings(plan, Plan(**model_settings(workspace)))
    findings += models.mistakes(file)

    reader = InstanceReader(location, [step.name for step in plan.steps])
    steps: Mapping[str, ExpandedStep] = {}
    # Without the brief's facts, or the plan's inputs, every placeholder would be reported too.
    if read_brief and plan.steps and not any(finding.code == "too-large" for finding in findings):
        findings += _brief_mistakes(brief, plan, inputs, file)
        if expansion := attempt(lambda: Expansion(plan, file, brief, inputs, reader), None):
            steps = expansion.steps
            findings += [*expansion.findings, *output_mistakes(steps.values(), file)]
    context = _context(location, steps, findings)
    guides: dict[str, str] = attempt(lambda: _guides(location), {})
    overrides: dict[str, str] = attempt(lambda: _shared_texts(location, "templates/prompts"), {})
    digest = attempt(lambda: memory.digest(_memories(location)), "")
    if has_errors(findings):
        raise CampaignError.of(sorted(dict.fromkeys(findings), key=lambda found: (found.file or "", found.line or 0)))
    named = {*placeholders.names_in(brief.prose), *(name for step in plan.steps if inputs for name in names_used(step))}
    return Campaign(
        location=location,
        plan=plan,
        steps=steps,
        brief=brief,
        kit=kit,
        rules=rules,
        models=models,
        inputs=inputs,
        loose_inputs=tuple(name for name in inputs if name not in named),
        context=context,
        guides=guides,
        prompt_overrides=overrides,
        memory=digest,
        warnings=tuple(findings),
        notes=tuple(dict.fromkeys(reader.notes)),
    )


def _plan_text(location: Location) -> str:
    text = location.read(location.plan_file.name)
    if text is None:
        raise CampaignError.at("missing-file", "The plan is missing.", location.plan_file.name)
    return text


def _brief_mistakes(brief: Brief, plan: Plan, inputs: Mapping[str, str], file: str) -> Iterator[Finding]:
    for entry in plan.inputs:
        if entry.name in brief.facts:
            message = f'"{entry.name}" is both an input and a fact in brief.md. Keep one of them.'
            yield Finding("error", "duplicate-name", message, file, entry.line)
    known = {**brief.facts, **inputs}
    for count, (name, offset) in enumerate(placeholders.unknown_in(brief.in_place, known)):
        if count == 50:
            return
        advice = (
            suggest(name, known) or ' Add it under "facts:" at the top, or write \\${ for the characters themselves.'
        )
        message = f'"${{{name}}}" is no fact or input.{advice}'
        yield Finding("error", "unknown-placeholder", message, briefs.FILE, files.line_of(brief.in_place, offset))


def _context(location: Location, steps: Mapping[str, ExpandedStep], findings: list[Finding]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for step in steps.values():
        for name in step.context:
            if name in texts or "${" in name:
                continue
            texts[name] = ""
            try:
                texts[name] = read_named_file(location, name, location.plan_file.name, key_line(step, "context"))
            except CampaignError as error:
                findings += error.findings
    return texts


def _shared_texts(location: Location, subfolder: str) -> dict[str, str]:
    """The Markdown files in a subfolder of the workspace and of the campaign, whose own win."""
    texts = {}
    for folder in reversed(location.folders):
        for entry in files.list_folder(folder / subfolder):
            if entry.name.casefold().endswith(".md") and not entry.name.startswith("."):
                texts[entry.name] = location.read(location.shown(folder / subfolder / entry.name)) or ""
    return texts


def _guides(location: Location) -> dict[str, str]:
    subjects = {name[:-3].casefold(): text for name, text in _shared_texts(location, "guides").items()}
    return {PLATFORM_ALIASES.get(subject, subject): text for subject, text in subjects.items()}


def _memories(location: Location) -> list[str]:
    return [location.read(location.shown(folder / memory.FILE)) or "" for folder in reversed(location.folders)]
