"""What must be right before any step runs, beyond what the loader can see."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from embercore_build.campaign import brief
from embercore_build.campaign.deliverables import WARNING_CODES
from embercore_build.campaign.expansion import ExpandedStep
from embercore_build.campaign.plan import has_draft, is_writing, key_line
from embercore_build.checks.facts import spelled_out
from embercore_build.checks.lengths import LIMITS
from embercore_build.checks.run import CODES, impossible
from embercore_build.engine.desk import Desk
from embercore_build.engine.freshness import is_edited, offer_copy_is_edited, present_text
from embercore_build.errors import CampaignError, Finding, has_errors, suggest
from embercore_build.files import line_of

_OTHER_CODES = ("review", "cut-short")
# Of the made-up brief that `new` writes.
_SAMPLE_PRODUCT, _SAMPLE_URL = "Nudge", "https://example.com/nudge"


def inspect(desk: Desk, *, strict: bool) -> list[Finding]:
    """The campaign's warnings. Raises CampaignError if there is an error, which under `strict` any finding is."""
    findings = [
        *desk.campaign.warnings,
        *_facts_in_prose(desk),
        *_sample_facts(desk),
        *_unknown_names(desk),
        *_impossible(desk),
        *_renames(desk),
    ]
    findings = as_errors(findings) if strict else findings
    if has_errors(findings):
        raise CampaignError.of(findings)
    return findings


def as_errors(findings: list[Finding]) -> list[Finding]:
    return [replace(finding, severity="error") for finding in findings]


def redoable(desk: Desk, patterns: tuple[str, ...]) -> Iterator[ExpandedStep]:
    for pattern in patterns:
        steps = desk.named([pattern])
        writable = [step for step in steps if desk.is_for_a_model(step)]
        if not writable:
            why = "no model writes it"
            if desk.files[steps[0].name].record.frozen:
                why = f"it is frozen. Lift that with: embercore freeze --undo {steps[0].name}"
            raise CampaignError.at("bad-usage", f'There is nothing to redo in "{pattern}": {why}.')
        yield from writable


def _facts_in_prose(desk: Desk) -> Iterator[Finding]:
    text = desk.campaign.brief.in_place
    facts = desk.campaign.brief.facts_for(None)
    first_places = dict(reversed(spelled_out(text, facts))) if facts else {}
    for name, offset in sorted(first_places.items(), key=lambda place: place[1]):
        message = f'The prose spells out "{facts[name]}". Write ${{{name}}} instead, so that it follows the fact.'
        yield Finding("warning", "fact-in-prose", message, brief.FILE, line_of(text, offset))


def _sample_facts(desk: Desk) -> Iterator[Finding]:
    """The `url` fact becomes a button's link without showing in any draft, so a review would not catch it."""
    own = desk.campaign.brief
    if own.facts.get("url") == _SAMPLE_URL and _SAMPLE_PRODUCT not in own.prose:
        text = desk.location.read(brief.FILE) or ""
        message = f'The fact "url" is still the sample\'s {_SAMPLE_URL}. Put your own facts here, or remove them.'
        yield Finding("warning", "sample-fact", message, brief.FILE, line_of(text, max(text.find(_SAMPLE_URL), 0)))


def _unknown_names(desk: Desk) -> Iterator[Finding]:
    campaign = desk.campaign
    codes = (*CODES, *WARNING_CODES, *_OTHER_CODES)
    for step in campaign.plan.steps:
        for code in step.ignore:
            if code not in codes:
                message = f'No finding has the code "{code}", so this silences nothing.{suggest(code, codes)}'
                yield Finding("warning", "unknown-code", message, campaign.plan_file, key_line(step, "ignore"))
    for name, place in campaign.rules.limit_places.items():
        if name not in LIMITS:
            message = f'There is no limit named "{name}".{suggest(name, LIMITS, list_up_to=30)}'
            yield Finding("error", "unknown-key", message, *place)


def _impossible(desk: Desk) -> Iterator[Finding]:
    seen = set()
    for step in desk.campaign.steps.values():
        kind = (step.agent, step.type, step.constraints, step.locale, step.ignore)
        if not is_writing(step) or kind in seen or desk.files[step.name].record.frozen:
            continue
        seen.add(kind)
        for finding in impossible(desk.standard(step)):
            message = f'Step "{step.name}": {finding.message}'
            yield replace(finding, message=message, file=desk.campaign.plan_file, line=key_line(step, "constraints"))


def _renames(desk: Desk) -> Iterator[Finding]:
    steps = desk.campaign.steps.values()
    bare = [
        step
        for step in steps
        if has_draft(step) and present_text(desk.files[step.name]) is None and not desk.files[step.name].record.offer
    ]
    if not bare:
        return
    for slug, paths in desk.hestia.orphans(step.slug for step in steps).items():
        if _holds_work(desk, slug):
            new = bare[0].slug if len(bare) == 1 else "NEW-NAME"
            moves = ", ".join(f"{path} to {_renamed(path, slug, new)}" for path in paths)
            listed = ", ".join(f'"{step.name}"' for step in bare[:3])
            message = (
                f'No step is named "{slug}" any more, but its files hold an edit or a decision, and {listed} '
                f"{'has' if len(bare) == 1 else 'have'} no draft. If the step was renamed, move {moves}. "
                "If it is gone for good, delete them."
            )
            yield Finding("error", "orphaned-files", message, paths[0], 1)


def _renamed(path: str, slug: str, new: str) -> str:
    before, _, after = path.rpartition(f"/{slug}.")
    return f"{before}/{new}.{after}"


def _holds_work(desk: Desk, slug: str) -> bool:
    with suppress(CampaignError):
        files = desk.hestia.open(slug)
        decisions = (files.checkpoint.decision, *files.checkpoint.history) if files.checkpoint else ()
        return is_edited(files) or offer_copy_is_edited(files) or not all(found.is_blank for found in decisions)
    return True
