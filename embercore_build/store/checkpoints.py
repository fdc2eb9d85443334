"""checkpoints/<step>.yaml: a person's decision on exact content, and the decisions before it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from embercore_build.campaign import strict_yaml
from embercore_build.campaign.checkpoint_format import CHECKPOINT
from embercore_build.campaign.draft import scalars_of
from embercore_build.campaign.shapes import FORMAT_VERSION, read_document
from embercore_build.campaign.spans import blanked
from embercore_build.campaign.strict_yaml import Document
from embercore_build.errors import CampaignError, has_errors
from embercore_build.files import digest

# The instructions that engine/gates.py puts at the top, in this release or an earlier one.
_OUR_COMMENT = re.compile(
    r"# (?:Read .* \(with facts filled in: .*\)\.|Read what .* has in .*/pending/\.|Read .*, which Athena wrote, .*"
    r"|Set status to approved.*|If you edit the draft first, approve it with: .*|Each role under approvers .*)"
)
_TYPED_FEEDBACK = re.compile(r"^feedback:[^\S\n]*(\S.*)$(?!\n[ \t]+\S)", re.MULTILINE | re.IGNORECASE)
_VALID_FEEDBACK = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[|>][-+]?|)\s*(?:#\s.*)?""")
_COMMENT = re.compile(r"(?<!\S)#.*")


@dataclass(frozen=True, kw_only=True)
class Decision:
    status: str = "pending"
    content: str = ""
    feedback: str = ""
    # Each role's own status, and who gave it.
    approvers: Mapping[str, str] = field(default_factory=dict)
    signed: Mapping[str, str] = field(default_factory=dict)
    approved_by: str = ""
    approved_at: str = ""
    rejected_by: str = ""
    rejected_at: str = ""

    @property
    def is_rejected(self) -> bool:
        return self.status == "rejected" or "rejected" in self.approvers.values()

    @property
    def is_blank(self) -> bool:
        return self.status == "pending" and not self.feedback and set(self.approvers.values()) <= {"pending"}

    @property
    def rejection_id(self) -> str:
        return digest(f"{self.content}\n{self.rejected_at}\n{self.feedback}")

    def awaited(self, roles: Sequence[str]) -> tuple[str, ...]:
        return tuple(role for role in roles if self.approvers.get(role) != "approved")

    def approves(self, content: str, roles: Sequence[str] = ()) -> bool:
        if self.content != content or self.is_rejected or self.awaited(roles):
            return False
        # Once the last role has approved, status becomes approved and is signed; setting it back withdraws.
        return self.status == "approved" or (bool(roles) and not self.approved_by)


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    decision: Decision = Decision()
    reason: str = ""
    findings: tuple[str, ...] = ()
    # Oldest first.
    history: tuple[Decision, ...] = ()
    # What people typed after a "#".
    comments: tuple[str, ...] = ()

    def latest_on(self, content: str) -> Decision | None:
        return next((found for found in (self.decision, *reversed(self.history)) if found.content == content), None)

    def deciding(self, decision: Decision) -> Checkpoint:
        """With this decision in force, and the present one in the history if it says anything."""
        present = self.decision
        earlier = next((found for found in reversed(self.history) if found.content == present.content), None)
        # A blank decision matters only as the withdrawal of an earlier one.
        is_news = present != earlier and not (present.is_blank and (earlier is None or earlier.is_blank))
        return replace(self, decision=decision, history=(*self.history, present) if is_news else self.history)

    def turned_to(self, content: str, reason: str) -> Checkpoint:
        """About this content: the latest decision on it comes back, and otherwise it is pending."""
        if content == self.decision.content:
            return self
        return replace(self.deciding(self.latest_on(content) or Decision(content=content)), reason=reason)


def parse_checkpoint(text: str, file: str) -> Checkpoint:
    document = Document(_TYPED_FEEDBACK.sub(_feedback_as_typed, text), file)
    values = read_document(document, CHECKPOINT, "the checkpoint")
    if has_errors(document.findings):
        raise CampaignError.of(document.findings)
    return Checkpoint(
        decision=_decision(values),
        reason=values.get("reason", ""),
        findings=values.get("findings", ()),
        history=tuple(map(_decision, values.get("history", ()))),
        comments=_typed_comments(document),
    )


def _typed_comments(document: Document) -> tuple[str, ...]:
    scalars = (node for _, node in scalars_of(document.root)) if document.root else ()
    spans = sorted({(node.start_mark.index, node.end_mark.index) for node in scalars})
    comments = map(str.strip, _COMMENT.findall(blanked("\n".join(document.lines), spans)))
    return tuple(comment for comment in comments if not _OUR_COMMENT.fullmatch(comment))


def _feedback_as_typed(line: re.Match[str]) -> str:
    # People type sentences here, with colons, "#" and quotes in them, and often beside the "" that we left.
    typed = line[1].strip()
    if _VALID_FEEDBACK.fullmatch(typed):
        return line[0]
    return f"feedback: {strict_yaml.quote(typed.removeprefix(chr(34) * 2).removesuffix(chr(34) * 2).strip())}"


def _decision(values: Mapping[str, Any]) -> Decision:
    known = {name: value for name, value in values.items() if name in Decision.__dataclass_fields__}
    known |= {name: dict(known.get(name, {})) for name in ("approvers", "signed")}
    return Decision(**known)


def dump_checkpoint(checkpoint: Checkpoint, instructions: Sequence[str]) -> str:
    decision = checkpoint.decision
    top = {"status": decision.status, "feedback": decision.feedback}
    rest = {
        "approvers": dict(decision.approvers),
        "reason": checkpoint.reason,
        "findings": checkpoint.findings,
        **{name: value for name, value in _plain(decision).items() if name not in top},
        "version": FORMAT_VERSION,
        "history": [_plain(earlier) for earlier in checkpoint.history],
    }
    comments = "".join(f"{line}\n" for line in (*instructions, *checkpoint.comments))
    return comments + strict_yaml.dump(top | {name: value for name, value in rest.items() if value})


def _plain(decision: Decision) -> dict[str, Any]:
    return {name: value for name, value in vars(decision).items() if value}
