"""The short codes and the plain lines by which an answer says what it is about."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import quote

from embercore_build.report.model import Report, StepReport
from embercore_build.text.plain import digest

CODE_DIGITS = 12


def code_of(content: str | None) -> str:
    return (content or "").removeprefix("sha256:")[:CODE_DIGITS]


def offer_code(step: StepReport) -> str:
    """Names both texts of a choice."""
    return digest(repr((step.text, step.draft, step.offered_text)))


def campaign_code(report: Report) -> str:
    """The same on every clone. Two clients' campaigns often share their name and their steps' names."""
    location = report.location
    plan = location.plan_file.relative_to(location.repository or location.folders[-1]).as_posix()
    return code_of(digest(f"{report.name}\n{report.brand.company_name}\n{plan}"))[:8]


def reply_link(address: str, name: str, code: str, steps: Iterable[StepReport], *, approved: bool) -> str:
    """A mail with one line for each decision. exchange/replies.py reads it back."""
    verb = "Approve" if approved else "Reject"
    lines = [f"{verb} {step.name} {code_of(step.content_hash)}" for step in steps]
    body = [*([] if approved else ["What should change: ", ""]), *lines, "", f"Campaign {code}", ""]
    fields = {"subject": f"{'Approved' if approved else 'Rejected'}: {name}", "body": "\r\n".join(body)}
    query = "&".join(
        f"{key}={quote(' '.join(text.split()) if key == 'subject' else text, errors='replace')}"
        for key, text in fields.items()
    )
    return f"mailto:{quote(address, safe='@')}?{query}"
