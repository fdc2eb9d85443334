"""Lists every step with its state, reason and approval, folding long runs away so that any campaign stays readable."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embercore_build.render.overview import StepOverview
from embercore_build.render.pages.groups import grouped, tally
from embercore_build.render.pages.images import link_to
from embercore_build.render.pages.markup import Child, Html, count, el
from embercore_build.render.pages.parts import PENDING, STATES, approval_of, kind_of, marks, state_badge, state_of

_UNFOLDED = 60
_FOLD = 250


def step_list(steps: Sequence[StepOverview], anchors: Mapping[str, str], *, live: bool) -> Html:
    def row(step: StepOverview) -> Html:
        return _row(step, anchors[step.name], live)

    def entry(name: str, members: list[StepOverview]) -> Html:
        if len(members) == 1 and members[0].name == name:
            return row(members[0])
        rows = [row(step) for step in sorted(members, key=_urgency)]
        content = el("ul", rows) if len(rows) <= _FOLD else el("ul", _folded(rows, 0))
        title = el("div", el("b", name), el("p.label", f"{kind_of(members[0])} · {count(len(members), 'instance')}"))
        states = el(
            "div.tally", (state_badge(state, f"{number:,} {state}") for state, number in tally(members).items())
        )
        return el("li", el("details", el("summary", title, states), content))

    groups = list(grouped(steps).items())
    if len(groups) <= _UNFOLDED:
        return el("ul.card.steps", (entry(*group) for group in groups))
    groups.sort(key=lambda group: min(map(_urgency, group[1])))
    entries = [entry(*group) for group in groups]
    note = el("li.footnote", "Steps that need attention come first.")
    return el("ul.card.steps", note, entries[: _UNFOLDED // 3], _folded(entries, _UNFOLDED // 3))


_RANKS = {state: rank for rank, state in enumerate(STATES)}


def _urgency(step: StepOverview) -> int:
    return _RANKS[state_of(step)]


def _folded(rows: Sequence[Html], first: int) -> Child:
    # A browser does not lay out what a closed <details> holds.
    for start in range(first, len(rows), _FOLD):
        part = rows[start : start + _FOLD]
        summary = el("summary", f"{start + 1:,} to {start + len(part):,} of {len(rows):,}")
        yield el("li", el("details", summary, el("ul", part)))


def _row(step: StepOverview, anchor: str, live: bool) -> Html:
    approval = approval_of(step)
    main = step.files[0] if step.files and (live or not step.preview) else None
    return el(
        "li.step",
        el("div", el("b", step.name), el("p.label", f"{kind_of(step)} · {step.agent}")),
        el("div.tally", state_badge(state_of(step)), marks(step)),
        el(
            "div.why",
            el("p", step.reason) if step.reason else None,
            el(f"p.approval{'.given' * (step.approval == 'approved')}", approval) if approval else None,
            el("p.quiet", "Feedback: ", el("q", step.feedback)) if step.feedback else None,
        ),
        el("div", file_link(main) if main else None),
        id=anchor,
    )


def file_link(path: str) -> Html:
    warning = el("span.unapproved", " not approved") if path.startswith(PENDING) else None
    return el("a.file", path, warning, href=link_to(path))
