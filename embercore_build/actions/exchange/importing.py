"""Brings a reviewer's answer in: their edits, their comments and their decisions, each for the text that they saw."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct, field

from embercore_build import limits
from embercore_build.actions import deciding
from embercore_build.actions.building import dry_run
from embercore_build.actions.exchange.answers import Answer, Edit, Proposal, Returned, unreadable
from embercore_build.campaign.location import Location, Supposed
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.disk import files
from embercore_build.engine.approval import decisions, gates
from embercore_build.engine.approval.decisions import Signature
from embercore_build.engine.desk import Desk
from embercore_build.engine.drafts.drafting import version_of
from embercore_build.engine.drafts.facts import finished_or_as_is
from embercore_build.engine.drafts.formatted import known_texts, note_presented
from embercore_build.engine.drafts.freshness import is_edited
from embercore_build.engine.reporting import report_of
from embercore_build.engine.run import Run
from embercore_build.errors import CampaignError, EmbercoreError, Finding, suggest
from embercore_build.report.review.codes import campaign_code, code_of
from embercore_build.store.checkpoints import is_named_by
from embercore_build.text.plain import digest
from embercore_build.values import replace

_ZIP_OR_LOCKED = (b"PK", b"\xd0\xcf\x11\xe0")


class Result(NamedTuple):
    """`kind` is approved, rejected, edited, offered, feedback, proposal, not-approved, repeated or unknown."""

    step: str
    kind: str
    message: str


class Imported(Struct):
    results: list[Result] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def steps(self, *kinds: str) -> list[str]:
        return [*dict.fromkeys(result.step for result in self.results if result.kind in kinds)]


def import_answer(location: Location, file: str, *, role: str | None, by: str, is_dry_run: bool) -> Imported:
    if not os.path.lexists(file):
        raise CampaignError.at("missing-file", f'There is no file "{file}".')
    # The file is read to its end before anything is locked or written.
    returned = _read(os.path.abspath(file), os.path.basename(file), dry_run(location))
    signature = deciding.signature_at(location, role, source=os.path.basename(file))
    for answer in returned.answers:
        answer.by = " ".join((by or answer.by or f"the sender of {signature.recorded_from}").split())
    with _looked_at(location) if is_dry_run else deciding.opened(location) as (desk, seen):
        return _Import(desk, seen, signature, returned).run()


@contextmanager
def _looked_at(location: Location) -> Iterator[tuple[Desk, Run]]:
    seen = dry_run(location)
    yield Desk(seen.campaign, writable=False), seen


def _read(path: str, file: str, run: Run) -> Returned:
    suffix, report = os.path.splitext(file)[1].casefold(), report_of(run)
    try:
        is_text = suffix not in (".docx", ".xlf", ".xliff", ".eml")
        data = files.read_bytes(path, file, limits.TEXT_FILE_BYTES if is_text else limits.OFFICE_FILE_BYTES) or b""
        if suffix == ".msg":
            raise unreadable("This is Outlook's own format. Save the mail as .eml or as text.", file)
        if suffix == ".docx" or data.startswith(_ZIP_OR_LOCKED):
            from embercore_build.actions.exchange.word_reader import read_word

            returned = read_word(data, file, report)
        elif suffix in (".xlf", ".xliff") or b"<xliff" in data[:1000]:
            from embercore_build.actions.exchange.xliff_reader import read_xliff

            returned = read_xliff(data, file, run.desk)
        else:
            from embercore_build.actions.exchange.replies import read_reply

            returned = read_reply(data, file)
    except CampaignError as error:
        raise EmbercoreError.of(error.findings) from error
    is_foreign = returned.campaign not in ("", campaign_code(report))
    if is_foreign or (returned.answers and all(answer.step not in report.by_name for answer in returned.answers)):
        advice = "Import it there, with -C. If this campaign was renamed or moved since, undo that for the import."
        raise unreadable(f'This answers another campaign than "{report.name}". {advice}', file, "other-campaign")
    return returned


class _Import:
    def __init__(self, desk: Desk, seen: Run, signature: Signature, returned: Returned) -> None:
        self._desk, self._seen, self._signature = desk, seen, signature
        self._imported = Imported(remarks=returned.remarks)
        self._answers = returned.answers
        # The drafts that took edits, and those of them whose edits no yes may cover.
        self._edited: dict[str, str] = {}
        self._in_doubt: set[str] = set()

    def _say(self, step: str, kind: str, message: str) -> None:
        self._imported.results.append(Result(step, kind, message))

    def run(self) -> Imported:
        self._refuse_a_missing_role()
        answers = [answer for answer in self._answers if self._is_news(answer)]
        self._doubt_disputed(answers)
        for answer in answers:
            for edit in answer.edits if not self._has_its_edits(answer) else ():
                self._take(edit, answer)
            self._in_doubt.update(edit.step for edit in answer.edits if answer.doubts)
        location = self._desk.location
        # From the texts that were made here, so that no save in this moment can slip under a yes.
        drafts = {location.draft(self._desk.files[name].slug): text for name, text in self._edited.items()}
        after = dry_run(Supposed(location.plan_file, drafts)) if drafts else self._seen
        for answer in answers:
            self._settle(answer, after)
        return self._imported

    def _refuse_a_missing_role(self) -> None:
        role, steps = self._signature.role, self._desk.campaign.steps
        roles = [known for step in steps.values() for known in step.approvers]
        if role and decisions.role_among(roles, role) is None:
            advice = suggest(role, roles) or " Leave out --as."
            raise CampaignError.at("bad-usage", f'No checkpoint has "{role}" among its approvers.{advice}')
        for answer in () if role else self._answers:
            if answer.verdict == "approved" and answer.step in steps:
                decisions.role_of(steps[answer.step], None, required=True)

    def _key(self, answer: Answer) -> str:
        """Its first half names the edits, and its second all else that was said."""
        edits = (code_of(answer.content), [edit.said for edit in answer.edits])
        rest = (answer.by, (self._signature.role or "").casefold(), answer.verdict, answer.notes, answer.doubts)
        return "-".join(code_of(digest(repr(said))) for said in (edits, rest))

    def _is_news(self, answer: Answer) -> bool:
        if not (answer.verdict or answer.edits or answer.notes):
            return False
        if answer.step not in self._desk.campaign.steps:
            said = " ".join([answer.verdict, *answer.notes, *(each for edit in answer.edits for each in edit.said)])
            self._say(answer.step, "unknown", f"Not in the plan any more, so this was not recorded: {said.strip()}")
            return False
        if self._key(answer) in self._desk.files[answer.step].record.imported:
            self._say(answer.step, "repeated", "This answer was imported before.")
            return False
        return True

    def _doubt_disputed(self, answers: list[Answer]) -> None:
        proposals: list[Proposal] = [proposal for answer in self._answers for proposal in answer.proposals]
        disputed = {(proposal.fact, proposal.value) for proposal in proposals}
        rejected = {answer.step for answer in self._answers if answer.verdict == "rejected"}
        for answer in answers:
            step = self._desk.campaign.steps[answer.step]
            for proposal in dict.fromkeys(answer.proposals):
                self._say(step.name, "proposal", f"{proposal} If that is right, change it in brief.md.")
            sources = [step.name] if step.kind.is_writing else step.feeds
            shown = {pair for name in sources for pair in self._seen.outcomes[name].finished.facts.items()}
            answer.doubts += ["they propose to change a fact in it"] * bool(answer.proposals or shown & disputed)
            answer.doubts += ["they also reject it"] * (step.name in rejected and answer.verdict != "rejected")

    def _content(self, run: Run, name: str) -> str:
        now = decisions.as_it_is_now(run, name)
        return now.finished.content if now else digest("")

    def _came_of(self, answer: Answer, *, same_edits: bool) -> bool:
        """Whether the present text is what an imported answer's edits made of the text that this one is for."""
        wanted = [code_of(answer.content), code_of(self._content(self._seen, answer.step))]
        imported = self._desk.files[answer.step].record.imported
        edits = self._key(answer).partition("-")[0] if same_edits else ""
        return any(key.startswith(edits) and hashes == wanted for key, hashes in imported.items())

    def _has_its_edits(self, answer: Answer) -> bool:
        return bool(answer.edits) and self._came_of(answer, same_edits=True)

    def _take(self, edit: Edit, answer: Answer) -> None:
        desk, step = self._desk, self._desk.campaign.steps[edit.step]
        own, draft = desk.files[step.name], desk.draft_of(step.name)

        def is_as_sent(text: str) -> bool:
            return is_named_by(digest(finished_or_as_is(text, {**desk.values(step), **edit.values})), edit.content)

        is_present = is_as_sent(draft) or is_as_sent(desk.settled(step.name))
        sent = (
            draft if is_present else next(filter(is_as_sent, (*known_texts(own.record), *own.record.displaced)), draft)
        )
        theirs = None if own.record.frozen else edit.applied_to(sent)
        has_its_source = not edit.source or is_named_by(digest(desk.draft_of(step.translation_of or "")), edit.source)
        if theirs is None:
            answer.notes += edit.said
            answer.doubts.append("it is frozen" if own.record.frozen else "their edits could not be put into the draft")
        elif theirs == self._edited.get(step.name):
            return
        elif is_present and has_its_source and not edit.is_partial:
            self._save(step, theirs, is_translated=bool(edit.source))
            self._say(step.name, "edited", f"Edited by {answer.by}.")
        else:
            why = "their translation has gaps" if edit.is_partial else "the text changed after it was sent"
            answer.doubts.append(why)
            if theirs != draft:
                decisions.offer_version(desk, step, theirs, answer.by)
                message = f"The version from {answer.by} waits in {desk.location.offer(step.slug)}, since {why}."
                self._say(step.name, "offered", message)

    def _save(self, step: ExpandedStep, text: str, *, is_translated: bool) -> None:
        desk, own = self._desk, self._desk.files[step.name]
        gates.notice_approval(own, step, [desk.values(step)])
        # Another reviewer's file may be for the same text.
        note_presented(own, desk.draft_of(step.name))
        written, current = own.record.written, version_of(desk, step, text, desk.recipe(step))
        is_for_a_new_source = is_translated and (written is None or written.source != current.source)
        if is_for_a_new_source and own.draft and is_edited(own):
            own.save_record(replace(own.record, displaced=[*own.record.displaced, own.draft]))
        own.save_draft(text)
        if is_for_a_new_source:
            own.save_record(replace(own.record, written=replace(current, edited=True)))
        self._edited[step.name] = text

    def _settle(self, answer: Answer, after: Run) -> None:
        desk, step = self._desk, self._desk.campaign.steps[answer.step]
        own, outcome = desk.files[step.name], decisions.as_it_is_now(after, step.name)
        role = decisions.role_among(step.approvers, self._signature.role)
        signature = replace(self._signature, who=answer.by, role=role, recorded_by=self._signature.who)
        before = self._content(self._seen, step.name)
        is_as_sent = is_named_by(before, answer.content) or self._has_its_edits(answer)
        feedback = "\n".join(f"{answer.by.partition(' <')[0]}: {note}" for note in dict.fromkeys(answer.notes))
        for note in dict.fromkeys(answer.notes):
            self._say(step.name, "feedback", f"{answer.by} says: {note}")
        doubts = self._doubts(answer, step, signature) if is_as_sent else ["the text changed after it was sent"]
        doubts += ["it cannot be read until the next build"] * (outcome is None and is_as_sent)
        # Another reviewer's edits do not answer a rejection, whichever file was imported first.
        rejects = answer.verdict == "rejected" and (is_as_sent or self._came_of(answer, same_edits=False))
        approves = answer.verdict == "approved" and not doubts
        earlier = own.checkpoint.decision if own.checkpoint else None
        if outcome and approves and earlier and earlier.approves(outcome.finished.content, step.approvers):
            self._say(step.name, "approved", f"{answer.by} approves it too. It was approved already.")
        elif outcome and (approves or rejects):
            decided = deciding.record(desk, after, [outcome], signature, approved=approves, feedback=feedback)
            then = decided.then[step.name]
            self._say(
                step.name, answer.verdict, f"{answer.verdict.title()} by {answer.by}{f' as {role}' * bool(role)}.{then}"
            )
            self._imported.findings += decided.findings
        elif answer.verdict == "rejected":
            self._say(step.name, "not-approved", f"{answer.by} rejected an earlier text, so nothing was decided.")
        elif answer.verdict or answer.doubts:
            self._say(step.name, "not-approved", f"Not approved: {'; '.join(dict.fromkeys(doubts))}.")
        if outcome and feedback and not rejects:
            decisions.comment(desk, outcome, feedback)
        if approves or rejects or answer.edits or (outcome and feedback):
            made = outcome.finished.content if outcome and is_as_sent else ""
            receipt = {self._key(answer): [code_of(answer.content), code_of(made)]}
            own.save_record(replace(own.record, imported=own.record.imported | receipt))

    def _doubts(self, answer: Answer, step: ExpandedStep, signature: Signature) -> list[str]:
        doubts, checkpoint = list(answer.doubts), self._desk.files[step.name].checkpoint
        if not doubts and not step.kind.is_writing and self._in_doubt.intersection(step.feeds):
            doubts.append("it holds edits that are in doubt")
        if step.approvers and signature.role is None:
            doubts.append(f"it is for {' and '.join(step.approvers)}")
        if not (step.checkpoint or self._seen.outcomes[step.name].gate):
            doubts.append("it has no checkpoint, so it needs no approval")
        standing = checkpoint.decision if checkpoint and checkpoint.decision.is_rejected else None
        is_for_this = standing and (is_named_by(standing.content, answer.content) or self._has_its_edits(answer))
        if standing and is_for_this and standing.rejected_by != answer.by:
            # A role's yes is noted beside another role's no, which stands as long as the text does.
            others = {role for role, status in standing.approvers.items() if status == "rejected"} - {signature.role}
            if answer.edits or not others:
                doubts.append(f"{standing.rejected_by or 'somebody'} rejected the same text")
        return doubts
