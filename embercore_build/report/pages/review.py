"""One self-contained, printable page of what waits for approval, for a reviewer who has no git."""

from __future__ import annotations

from collections.abc import Iterable

from embercore_build.report.model import Report, StepReport, joined_sections
from embercore_build.report.pages.frames import frame, make_inert
from embercore_build.report.pages.images import Images, Read, extension, is_image
from embercore_build.report.pages.markup import SELF_CONTAINED, Child, Html, count, document, el, wordmark
from embercore_build.report.pages.parts import PENDING, findings_list
from embercore_build.report.pages.prose import as_typed, label_of, prose, read_draft
from embercore_build.report.pages.redline import legend, redline
from embercore_build.report.pages.wording import wording_of

# Frames are heavy, and only show the look: the wording of every item is always there in full.
MOST_FRAMES = 16
_TEXT_FILES = ("md", "txt", "csv", "json")


def review_page(report: Report, read: Read) -> str:
    """`read` gives the bytes of a path in a step's `files`."""
    waiting = [step for step in report.steps if step.state == "waiting" or step.is_undecided]
    reader = _Reader(report, read)
    items = (_item(step, number, len(waiting), reader) for number, step in enumerate(waiting, 1))
    title = f"For review: {report.name or 'Campaign'}"
    return document(title, "review", SELF_CONTAINED, el("main", _cover(report, waiting), items))


def _cover(report: Report, waiting: list[StepReport]) -> Html:
    rows = (
        el(
            "li",
            el("span.number", str(number)),
            el("div", el("a", step.name, href=f"#item-{number}"), el("p.label", step.label)),
            el("div", el("p", _standing(step)), el("p.label", _findings_count(step))),
        )
        for number, step in enumerate(waiting, 1)
    )
    how = (
        "Send your decision on each item to whoever gave you this page, and quote its content hash. "
        "The hash names this exact content: if a word changes, it needs approval again."
    )
    summary = f"{count(len(waiting), 'item waits', 'items wait')} for a decision"
    return el(
        "header.card.paper",
        el(
            "div.masthead",
            el("p.eyebrow", " · ".join(filter(None, (report.brand.company_name, "For review")))),
            wordmark(),
        ),
        el("h1", report.name or "Campaign", dir="auto"),
        el("p.lead", report.description, dir="auto") if report.description else None,
        el("h2", summary if waiting else "Nothing waits for a decision"),
        [el("ol.contents", rows), el("p.note", how)] if waiting else None,
        _part("Notes", [el("p", note) for note in report.notes]),
        _part("Findings about the whole campaign", findings_list(report.findings)),
    )


def _standing(step: StepReport) -> str:
    if step.approval == "rejected":
        return "Rejected"
    if step.offered_text is not None:
        return "New text on offer"
    if step.approved_text is None or step.text is None:
        return "Not yet approved"
    return "Same as the last approved text" if step.approved_text == step.text else "Changed since approval"


def _findings_count(step: StepReport) -> str:
    return count(len(step.findings), "finding") if step.findings else "No findings"


def _item(step: StepReport, number: int, total: int, reader: _Reader) -> Html:
    needed = ", ".join(step.awaited_roles) or ("Any one reviewer" if step.approval in ("pending", "rejected") else "")
    facts = {
        "Why it waits": step.reason,
        "Must still approve": needed,
        "Approved so far by": ", ".join(step.approved_by),
        "Feedback": step.feedback,
        "Platform": step.platform,
        "Language": step.locale,
        "Content hash": el("code", step.content_hash) if step.content_hash else None,
    }
    text, offer = step.text, step.offered_text
    changes = offered = None
    if text is not None and step.approved_text not in (None, text):
        changes = _part("Changes since the last approval", redline(step.approved_text or "", text), legend())
    if offer is not None:
        about = el("p.note", "This would replace the text above. The content hash does not cover it.")
        difference = _part("How the new text differs", redline(text, offer), legend()) if text else None
        offered = [_part("New text on offer", [about, reader.text(offer, step.format)]), difference]
    return el(
        "article.card.paper",
        el(
            "div.masthead",
            el("p.eyebrow", f"Item {number:,} of {total:,} · {step.label}"),
            el("span.badge.waiting", _standing(step)),
        ),
        el("h2", step.name),
        _fields(facts.items(), "dl.fields.facts"),
        _part("Findings", findings_list(step.findings)),
        changes,
        reader.whole(step),
        offered,
        _signature(step),
        id=f"item-{number}",
    )


def _part(title: str, content: Child, aside: Child = None) -> Html | None:
    return el("section", el("div.part", el("h3", title), aside), content) if content else None


def _fields(fields: Iterable[tuple[str, str | None]], selector: str = "dl.fields") -> Html | None:
    rows = [el("div", el("dt", label), el("dd", value, dir="auto")) for label, value in fields if value]
    return el(selector, rows) if rows else None


def _signature(step: StepReport) -> Html:
    # The hash is repeated so that a signed last sheet says what was signed.
    return el(
        "div.signature",
        el("p", el("b", f"Decision on {step.name}"), el("span.box", "Approved"), el("span.box", "Changes needed")),
        el("div.lines", el("span", "Name and role"), el("span", "Date"), el("span", "Signature")),
        el("p.source", step.content_hash),
    )


class _Reader:
    """Lays out the whole of a text or of a deliverable's files."""

    def __init__(self, report: Report, read: Read) -> None:
        self._read = read
        self._images = Images(report, embed_from=read)
        self._steps = {step.name: step for step in report.steps}
        self._frames = 0

    def whole(self, step: StepReport) -> Child:
        if step.text is None:
            return self._files(step)
        if not step.kind.joins:
            return _part("Full text", self.text(step.text, step.format))
        return [self._joined(name, text) for name, text in joined_sections(step.text, self._steps)]

    def _joined(self, name: str, text: str) -> Child:
        source = self._steps.get(name)
        if source is None:
            return _part("Full text", self.text(text, None))
        content = [self.text(text, source.format), findings_list(source.findings)]
        return [_part(f"{name} · {source.label}", content), self._files(source) if not source.kind.has_text else None]

    def text(self, text: str, format: str | None, path: str = "") -> Html | None:
        draft = read_draft(text)
        if draft is None:
            return as_typed(text)
        fields = [(label_of(name), value.strip("\n")) for name, value, _ in draft.texts()][:-1]
        body = self._body(draft.body, format, path) if draft.body else None
        if not any(value for _, value in fields):
            return body or el("p.note", "The text is empty.")
        variants = [field for field in fields if field[0].startswith("Variant")]
        others = [field for field in fields if not field[0].startswith("Variant")]
        return _fields([*others, ("Body", body), *variants])

    def _body(self, body: str, format: str | None, path: str) -> Html:
        if format == "html":
            # Rendering would leave out hidden text, which the reviewer approves too.
            return as_typed(wording_of(body)[1])
        return prose(body, format, self._images.seen_from(path), spell_out_links=True)

    def _files(self, step: StepReport) -> Child:
        if not step.files:
            return el("p.note", "There is nothing to read yet. Build the campaign, then make this page again.")
        return [self._file(step, path) for path in step.files]

    def _file(self, step: StepReport, path: str) -> Child:
        name, kind = path.removeprefix(PENDING), extension(path)
        if is_image(path) and (address := self._images.address_of(path)):
            return _part(name, el("img.picture", src=address, alt=name))
        data = self._read(path)
        if data is None:
            return _part(name, el("p.note", "This file is missing. Build the campaign, then make this page again."))
        if kind not in ("html", "htm", *_TEXT_FILES):
            return el("p.note", f"Also included, but not shown here: {name} ({count(len(data), 'byte')}).")
        text = data.decode("utf-8-sig", "replace")
        if kind in _TEXT_FILES:
            return _part(name, self.text(text, None, path) if kind == "md" else as_typed(text))
        fields, body = wording_of(text)
        if step.deliverable.is_email:
            fields = {"Subject" if label == "Title" else label: value for label, value in fields.items()}
        return _part(name, [self._look(path, text), _fields([*fields.items(), ("Wording", body)])])

    def _look(self, path: str, html: str) -> Html | None:
        self._frames += 1
        if self._frames > MOST_FRAMES:
            return None
        return el("div.look", frame(make_inert(html, self._images.seen_from(path)), "desktop", f"How {path} looks"))
