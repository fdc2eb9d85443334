"""The index page's calendar: what goes out on each day, and its state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from embercore_build.campaign.catalog.platforms import platform_name
from embercore_build.campaign.plan.calendar import Event, by_day
from embercore_build.report.calendar import state_of
from embercore_build.report.model import Report
from embercore_build.report.pages.markup import Child, Html, count, el
from embercore_build.report.pages.parts import STATES, state_badge

_MOST_ROWS = 200


def calendar(report: Report, anchors: Mapping[str, str]) -> Child:
    days, room = [], _MOST_ROWS
    for day, rows in by_day(report.calendar):
        if room > 0:
            heading = el("h3", el("time", f"{day:%a} {day.day} {day:%b %Y}", datetime=day.isoformat()))
            days.append(el("li.day", heading, el("ul", (_row(report, row, anchors) for row in rows[:room]))))
        room -= len(rows)
    more = el("p.note", f"And {count(-room, 'more row')}. ", el("code", "embercore calendar"), " lists them all.")
    return [el("ol.card.calendar", days), more if room < 0 else None] if days else None


def _row(report: Report, events: list[Event], anchors: Mapping[str, str]) -> Html:
    first, moment = events[0], events[0].moment
    time = el("span.clock", f"{moment.clock_text} {moment.zone_name}".strip() if moment.clock else "All day")
    if first.is_fact:
        return el("li.event.dated", time, el("div", el("b", first.name), " ", el("span.label", first.label)))
    kind = platform_name(first.platform) if first.platform else first.label
    about = " · ".join(filter(None, (kind, ", ".join(e.locale for e in events if e.locale))))
    states = Counter(state_of(report, event, as_built=True) for event in events)
    badges = (_badge(state, number if len(states) > 1 else 0) for state, number in states.items())
    name = el("a", first.name, href=f"#{anchors[first.name]}")
    return el("li.event", time, el("div", name, " ", el("span.label", about)), el("div.tally", badges))


def _badge(state: str, number: int) -> Html:
    return state_badge(state if state in STATES else "blocked", f"{number} {state}" if number else state.capitalize())
