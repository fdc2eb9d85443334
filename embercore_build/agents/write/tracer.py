"""Follows one step's claims through writing, repair and hand edits, and has each sentence judged once."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from embercore_build.checks.claims.statements import statements_in
from embercore_build.checks.claims.verdicts import UNSUPPORTED, Verdicts
from embercore_build.checks.standard import Standard
from embercore_build.errors import Finding, ModelError
from embercore_build.text.sentences import wording

if TYPE_CHECKING:
    from embercore_build.agents.write.claim_judge import Judge


class Tracer(Struct):
    standard: Standard
    verdicts: Verdicts
    judge: Judge
    # The wording of sentences that a person wrote or left in. They are traced, and never sent back for repair.
    spared: Collection[str] = ()
    # Once the judge has failed it is not asked again in this build.
    failure: ModelError | None = None

    def trace(self, drafts: Iterable[str]) -> None:
        """Verdicts that came before a failure are kept."""
        wanted = self.verdicts.unjudged(each for draft in drafts for each in statements_in(draft, self.standard))
        try:
            for statement, quotes in self.judge(wanted, self.verdicts.sources) if wanted and not self.failure else ():
                self.verdicts.note(statement, quotes)
        except ModelError as error:
            self.failure = error

    def to_repair(self, draft: str) -> Iterable[Finding]:
        self.trace([draft])
        own = (each for each in statements_in(draft, self.standard) if wording(each.text) not in self.spared)
        return () if UNSUPPORTED in self.standard.ignore else self.verdicts.findings(own, self.standard.file)
