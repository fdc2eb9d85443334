"""A campaign at a glance, as plain data for the index and review pages."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from embercore_build.campaign.brand.model import BrandKit
from embercore_build.campaign.catalog.catalog import BUNDLED, Catalog
from embercore_build.campaign.catalog.types import CopyType, DeliverableType
from embercore_build.campaign.plan.kinds import KINDS, StepKind
from embercore_build.errors import Finding


@dataclass(frozen=True, kw_only=True)
class StepOverview:
    name: str
    agent: str
    type: str | None = None
    catalog: Catalog = field(default=BUNDLED, repr=False)
    platform: str | None = None
    locale: str | None = None
    # The copy's own format: markdown (the default), html or plain.
    format: str | None = None
    # ready, stale, waiting, blocked or failed
    state: str
    reason: str = ""
    depends_on: tuple[str, ...] = ()
    # None if the step has no checkpoint; else pending, approved, rejected or unreviewed.
    approval: str | None = None
    approved_by: tuple[str, ...] = ()
    # Its files rest on approvals, yet hold copy that passed no checkpoint.
    is_unsigned: bool = False
    # All that it lacks is an approval, though another step may hold it for now.
    is_undecided: bool = False
    # Roles that have not approved yet.
    awaited_roles: tuple[str, ...] = ()
    feedback: str = ""
    findings: tuple[Finding, ...] = ()
    # Paths under out/, the main one first. Those of a waiting step start with pending/.
    files: tuple[str, ...] = ()
    # The files are from an earlier build.
    outdated: bool = False
    # The files exist only in `watch`: a checkpoint holds them back.
    preview: bool = False
    draft_file: str | None = None
    # A writing or joining step's finished text, the last approved one, and new text on offer.
    text: str | None = None
    approved_text: str | None = None
    offered_text: str | None = None
    content_hash: str | None = None

    @property
    def kind(self) -> StepKind:
        return KINDS[self.agent]

    @property
    def copy_type(self) -> CopyType:
        return self.catalog.copy(self.type if self.kind.has_text else None)

    @property
    def deliverable(self) -> DeliverableType:
        return self.catalog.deliverable(self.type if self.kind.assembles else None)

    @property
    def label(self) -> str:
        return self.deliverable.label or self.copy_type.label or self.kind.label


@dataclass(frozen=True, kw_only=True)
class Overview:
    """Steps come in dependency order."""

    name: str
    description: str = ""
    steps: tuple[StepOverview, ...] = ()
    brand: BrandKit = field(default_factory=BrandKit)
    limits: Mapping[str, int] = field(default_factory=dict)
    # Problems in the plan, brief or brand.
    findings: tuple[Finding, ...] = ()
    # Such as "price: $29 -> $34 in 7 places, nothing else changed".
    notes: tuple[str, ...] = ()
    # Set if commands need `-C` to find the plan, as with weekly.yaml.
    plan_file: str | None = None
    # None unless Athena wrote the plan; else pending, approved or rejected.
    plan_approval: str | None = None
