"""What is known of a step's claims without a call: the verdicts that stand, their findings, and each claim's source."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from embercore_build.campaign.draft import parse_draft
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.checks.claims.model import Claim
from embercore_build.checks.claims.statements import Statement, as_one_line, statements_in
from embercore_build.checks.claims.unsourced import spotted_in
from embercore_build.checks.claims.verdicts import UNCHECKED, UNSUPPORTED, Verdicts
from embercore_build.checks.passages import Copy
from embercore_build.engine.claims.places import quotable, support_of
from embercore_build.engine.desk import Desk
from embercore_build.engine.models import stored_name
from embercore_build.errors import CampaignError, EmbercoreError, Finding
from embercore_build.limits import FINDINGS_IN_A_FILE


def verdicts_of(desk: Desk, step: ExpandedStep) -> Verdicts | None:
    """None if the step has no judge."""
    judge = desk.campaign.models.judge(step)
    if judge is None:
        return None
    return Verdicts(stored_name(judge), quotable(desk, step), desk.files[step.name].record.claims)


def statements_of(desk: Desk, step: ExpandedStep) -> list[Statement]:
    return list(statements_in(desk.draft_of(step.name), desk.standard(step)))


def unjudged(desk: Desk, step: ExpandedStep) -> list[Statement]:
    """What was sent is past mending, and is not paid for."""
    verdicts = None if desk.files[step.name].record.frozen else verdicts_of(desk, step)
    return verdicts.unjudged(statements_of(desk, step)) if verdicts else []


def findings_on(desk: Desk, step: ExpandedStep, failure: EmbercoreError | None = None) -> list[Finding]:
    """`failure` is why this build's judge gave no verdicts."""
    verdicts, file = verdicts_of(desk, step), desk.location.draft(step.slug)
    if verdicts is None:
        return []
    try:
        statements = statements_of(desk, step)
    except CampaignError:
        # The other checks say that the draft cannot be read.
        return []
    found = [] if UNSUPPORTED in step.ignore else list(verdicts.findings(statements, file))[:FINDINGS_IN_A_FILE]
    if UNCHECKED not in step.ignore and (left := verdicts.unjudged(statements)):
        count = "1 sentence has" if len(left) == 1 else f"{len(left)} sentences have"
        why = failure.findings[0].message if failure else "The next build that may call a model does that."
        message = f"{count} not been traced to the sources. {why}"
        found.append(Finding("warning", UNCHECKED, message, file, min(each.line for each in left)))
    return found


def claims_of(desk: Desk, step: ExpandedStep) -> tuple[Claim, ...]:
    """In the order of the draft's lines."""
    with suppress(CampaignError):
        return tuple(sorted(dict.fromkeys(_claims(desk, step)), key=lambda claim: claim.line))
    return ()


def _claims(desk: Desk, step: ExpandedStep) -> Iterator[Claim]:
    """A judge's sentences, and the figures and quotations that it has not spoken for."""
    standard, verdicts = desk.standard(step), verdicts_of(desk, step)
    sources, values = verdicts.sources if verdicts else quotable(desk, step), standard.values
    traced: dict[str, list[str]] = {}
    spotted = list(spotted_in(Copy(parse_draft(desk.draft_of(step.name), standard.file), standard, values)))
    for statement in statements_of(desk, step) if verdicts else ():
        assert verdicts
        verdict = verdicts.on(statement)
        if verdict is None:
            yield Claim(statement.text, statement.line, "unchecked")
        elif verdict["verdict"] != "no-claim":
            supports = tuple(support_of(desk, quoted, values) for quoted in verdicts.quoted(verdict))
            traced.setdefault(statement.passage.path, []).append(statement.text)
            yield Claim(statement.text, statement.line, "supported" if supports else "unsupported", supports)
    for each in spotted:
        text = as_one_line(each.text)
        if each.code:
            if each.code not in step.ignore:
                yield Claim(text, each.line, "unsupported")
        elif not any(text in sentence for sentence in traced.get(each.passage.path, ())):
            quoted = sources.find(each.quote) or sources.find(text)
            yield from [Claim(text, each.line, "supported", (support_of(desk, quoted, values),))] if quoted else ()
