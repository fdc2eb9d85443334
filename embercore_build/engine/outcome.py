"""What became of one step in a build."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.engine.drafts.facts import FactChange
from embercore_build.engine.drafts.freshness import Verdict
from embercore_build.errors import Finding
from embercore_build.store.manifest import Entry

State = Literal["fresh", "built", "stale", "waiting", "blocked", "failed"]
# What a person must do: approve or reject, give feedback on a rejection, choose between two texts, or write.
Need = Literal["decision", "feedback", "choice", "draft"]


@dataclass
class Outcome:
    step: ExpandedStep
    state: State = "blocked"
    reason: str = ""
    elapsed: float = 0.0
    findings: list[Finding] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)

    # Dependents run now; or, in a dry run, would once a model has written; or wait for the step in `held_by`.
    flow: Literal["go", "later", "held"] = "held"
    held_by: str = ""
    # The nearest steps above it whose approval it goes on.
    gates_above: frozenset[str] = frozenset()
    # What its files rest on: "not-required", "approved" or "unreviewed".
    approval: str = "not-required"

    # Set when a model has yet to write it, or to review it.
    to_write: Verdict | None = None
    to_review: bool = False
    needs: Need | None = None
    # Its own checkpoint, if it has one: "pending", "approved", "rejected" or "unreviewed".
    gate: str | None = None
    # Whether what waits was not in out/pending/ before this build.
    is_newly_pending: bool = False

    # The settled text before its facts were filled in, the text that ships, those facts, and the hash to approve.
    unfilled: str | None = None
    text: str | None = None
    facts: dict[str, str] = field(default_factory=dict)
    content: str = ""
    # The hash of what people gave a deliverable. Unlike its bytes, it survives an upgrade.
    identity: str = ""
    # The same, of those files byte for byte. Decisions from before a formatter was told from an edit have this.
    exact_identity: str = ""
    # Set when these are the only changes since the text was approved or, with no checkpoint, built.
    fact_changes: tuple[FactChange, ...] = ()

    # What it has in out/ after this build.
    entry: Entry | None = None

    @property
    def is_undecided(self) -> bool:
        """Whether all that its text lacks is an approval, even if another step holds it for now."""
        return self.gate == "pending" and self.state != "failed" and self.needs != "choice"
