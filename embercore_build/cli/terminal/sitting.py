"""One sitting of `embercore review`: ask, act on the answer, build on. No lock is held while it asks."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field, replace

import click

from embercore_build.actions import building, deciding
from embercore_build.actions.building import Build
from embercore_build.actions.review_questions import Question, questions_of, refuse_unknown_role
from embercore_build.campaign.location import Location, Target
from embercore_build.cli.common import Invocation, finding_line
from embercore_build.cli.terminal import asking, reading
from embercore_build.cli.terminal.progress import TerminalReporter
from embercore_build.engine.options import Options
from embercore_build.engine.outcome import Outcome
from embercore_build.errors import CampaignError
from embercore_build.llm.model import Usage
from embercore_build.report.commands import from_here
from embercore_build.text.plain import digest
from embercore_build.text.printable import safe


@dataclass
class _LastBuild(Build):
    """Its summary gives what the whole sitting spent."""

    spent: Usage = field(default_factory=Usage)

    @property
    def usage(self) -> Usage:
        return self.spent


class _Progress(TerminalReporter):
    """What waits is about to be asked, so it is not listed after every answer."""

    def finished(self, location: Location, outcome: Outcome) -> None:
        super().finished(location, outcome if outcome.state in ("built", "failed") else replace(outcome, state="fresh"))


class Sitting:
    def __init__(self, invocation: Invocation, target: Target, options: Options, role: str | None) -> None:
        self._invocation, self._target, self._options, self._role = invocation, target, options, role
        self._spent = Usage()
        # By subject: the question as it was last shown, and the content that needs no more asking about.
        self._shown: dict[object, Question] = {}
        self._passed: dict[object, str] = {}
        self._latest: Question | None = None

    def hold(self) -> Build:
        if self._role:
            refuse_unknown_role(building.look(self._target), self._role)
        # The first question comes at once and costs nothing. A model goes first only if there is none.
        build = self._build(no_model=True)
        if build.status == "stale" and not any(questions_of(build)):
            build = self._build()
        while not build.interrupted and (questions := self._open_questions(build)):
            self._show(questions[0], len(questions) - 1)
            try:
                answer = self._ask(questions[0])
            except EOFError:
                break
            if answer == "quit":
                break
            if answer != "skip":
                build = self._build_after(questions[0])
        return _LastBuild(build.target, build.options, build.runs, build.broken, build.interrupted, self._spent)

    def _build(self, *, no_model: bool = False) -> Build:
        with _Progress(self._invocation, self._target) as reporter:
            build = building.build(self._target, replace(self._options, no_model=no_model), reporter)
        self._spent += build.usage
        return build

    def _build_after(self, question: Question) -> Build:
        """A slip in the editor can make the whole campaign unreadable, and is best mended there and then."""
        while True:
            try:
                return self._build()
            except CampaignError as error:
                if not (asking.is_typed() and any(finding.file in question.editable for finding in error.findings)):
                    raise
                self._complain(error, question)
                try:
                    if asking.choice({"edit": " again", "quit": ""}) == "quit":
                        raise
                    self._edit(question)
                except EOFError:
                    raise error from None

    def _open_questions(self, build: Build) -> list[Question]:
        """The one that was just edited or revised comes first."""
        found = [q for q in questions_of(build) if self._passed.get(q.subject) != q.content and self._is_mine(q)]
        return sorted(found, key=lambda question: not (self._latest and question.subject == self._latest.subject))

    def _is_mine(self, question: Question) -> bool:
        is_for_roles = bool(self._role and question.roles) and question.kind in ("decision", "feedback")
        return not is_for_roles or question.own_role(self._role) in question.awaited_roles

    def _show(self, question: Question, more: int) -> None:
        if self._latest:
            asking.forget_typed_ahead()
        earlier = self._shown.get(question.subject)
        self._latest = self._shown[question.subject] = question
        title = self._target.labelled(question.location, question.name) + (
            f" ({more:,} more after this)" if more else ""
        )
        for line in reading.lines_of(question, title, earlier.text if earlier else None):
            self._invocation.say(line)

    def _ask(self, question: Question) -> str:
        """Asks until an answer has been acted on."""
        actions = {
            "approve": self._approve,
            "reject": self._reject,
            "edit": self._edit,
            "keep": self._keep,
            "take": self._take,
            "skip": self._pass,
        }
        while (answer := asking.choice(_choices(question))) != "quit":
            try:
                if actions[answer](question):
                    break
            except CampaignError as error:
                # The rest of a pipe's answers were meant for what is no longer there.
                if not asking.is_typed():
                    raise
                self._complain(error, question)
                break
        return answer

    def _complain(self, error: CampaignError, question: Question) -> None:
        for finding in error.findings:
            self._invocation.say(finding_line(finding, question.location))

    def _tell(self, decided: deciding.Decided) -> bool:
        for message in decided.messages:
            self._invocation.say(safe(message))
        return True

    def _pass(self, question: Question) -> bool:
        self._passed[question.subject] = question.content
        return True

    def _approve(self, question: Question) -> bool:
        location = question.location
        if question.kind == "plan":
            return self._tell(deciding.decide_on_plan(location, approved=True, shown=digest(question.text or "")))
        role = question.own_role(self._role)
        if question.roles and role is None:
            role = asking.one_of("Approve as?", question.awaited_roles or question.roles)
            if role is None:
                return False
        return self._tell(deciding.approve(location, [question.name], role, shown=question.content))

    def _reject(self, question: Question) -> bool:
        feedback = asking.line("What should change? (Enter to go back) ")
        if not feedback:
            return False
        if question.kind == "plan":
            return self._tell(deciding.decide_on_plan(question.location, approved=False, feedback=feedback))
        role = question.own_role(self._role)
        decided = deciding.reject(question.location, [question.name], feedback, role, shown=question.content)
        if question.is_revised:
            self._invocation.say(safe(f"Rejected {question.name}."))
            return True
        return self._tell(decided) and self._pass(question)

    def _keep(self, question: Question) -> bool:
        return self._tell(deciding.keep(question.location, [question.name]))

    def _take(self, question: Question) -> bool:
        return self._tell(deciding.keep(question.location, [question.name], new=True))

    def _edit(self, question: Question) -> bool:
        location = question.location
        names = {from_here(location, name): name for name in question.editable}
        chosen = asking.one_of("Edit which?", list(names)) if len(names) > 1 else next(iter(names))
        if chosen is None:
            return False
        path = location.path(names[chosen])
        path.parent.mkdir(parents=True, exist_ok=True)
        sys.stdout.flush()
        try:
            click.edit(filename=str(path))
        except (click.ClickException, ValueError) as error:
            message = f'{error}. Set EDITOR to one that waits until you close the file, such as nano or "code --wait".'
            raise CampaignError.at("editor-failed", message) from error
        return True


def _choices(question: Question) -> dict[str, str]:
    choices = {}
    if question.kind in ("plan", "decision", "feedback"):
        choices = {"approve": "", "reject": " with feedback"}
    elif question.kind == "choice":
        choices = {"keep": " mine", "take": " the new"}
    elif question.kind == "mending":
        if question.is_revised and question.content:
            choices["reject"] = " with feedback"
        if any(finding.code == "former-fact" for finding in question.findings):
            choices["keep"] = " as it is"
    return {**choices, **({"edit": ""} if question.editable else {}), "skip": "", "quit": ""}
