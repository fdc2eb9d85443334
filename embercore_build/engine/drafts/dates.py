"""When a step goes out, now that some steps may have been sent, and what its files are told of that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from embercore_build.campaign.facts.expressions import BadExpression
from embercore_build.campaign.facts.moments import Moment, anchor_of, read_moment
from embercore_build.campaign.facts.money import Money
from embercore_build.campaign.facts.typed import TypedFacts, lines_of
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.errors import StepError
from embercore_build.text import placeholders

if TYPE_CHECKING:
    from embercore_build.engine.desk import Desk


def goes_out(desk: Desk, step: ExpandedStep) -> Moment | None:
    """A frozen step keeps the time at which it was sent, wherever the launch has moved since."""
    if not desk.frozen(step):
        return step.goes_out
    if sent := desk.files[step.name].record.frozen.get("send"):
        with suppress(BadExpression):
            return read_moment(sent, {})
    return time_by(desk, step, facts_of(desk, step))


def time_by(desk: Desk, step: ExpandedStep, facts: TypedFacts) -> Moment | None:
    """Its send time if these were the facts."""
    if step.goes_out is None or step.send:
        with suppress(BadExpression):
            return step.goes_out and read_moment(step.send or "", facts.dates)
        return step.goes_out
    copy = (desk.campaign.steps[name] for name in step.feeds)
    times = {goes_out(desk, feed) for feed in copy if feed.kind.is_copy}
    return times.pop() if len(times) == 1 else None


def facts_of(desk: Desk, step: ExpandedStep) -> TypedFacts:
    """The typed facts, as they stood when the step was frozen if it is."""
    origins = desk.frozen(step).get("origins", {}).values()
    return desk.campaign.brief.typed.supposing({k: v for each in origins for k, v in lines_of(each).items()})


def time_in_content(desk: Desk, step: ExpandedStep, key: str, typed: str) -> Moment | None:
    """For a `posting_time` or a `date` that starts from a dated fact. Any other is left to its builder."""
    facts = facts_of(desk, step)
    try:
        if not facts.dates or len(typed) > 200 or not anchor_of(typed, facts.dates):
            return None
        return read_moment(placeholders.fill(typed, desk.campaign.brief.text_facts(step.locale)), facts.dates)
    except BadExpression as error:
        raise StepError.at("bad-date", f'The {key} "{typed}" cannot be worked out: {error}') from error


def post_date(desk: Desk, step: ExpandedStep, content: Mapping[str, str]) -> Moment | None:
    """The date of a post on a site: the one under `content`, else its send time."""
    if "site-post" not in step.deliverable.traits:
        return None
    typed = next((text for key, text in content.items() if key.strip().casefold() == "date"), None)
    return goes_out(desk, step) if typed is None else time_in_content(desk, step, "date", typed)


def keep_wordings(desk: Desk) -> None:
    """For a desk that is writable."""
    desk.wordings.keep_only(_worded(desk))


def _worded(desk: Desk) -> Iterator[tuple[Moment | Money, str | None]]:
    brief, steps = desk.campaign.brief, desk.campaign.steps.values()
    for locale in {step.locale or brief.locale for step in steps} if brief.typed.definitions else ():
        yield from ((value, locale) for value in brief.typed.values(locale).values())
    for step in steps:
        with suppress(StepError):
            if day := post_date(desk, step, desk.files[step.name].record.frozen.get("content", step.content)):
                yield day, step.locale
