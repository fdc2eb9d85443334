"""`embercore review`, with its answers on standard input."""

import io
import shlex
import sys

import pytest

from tests.support.project import LAUNCH

ROLES = LAUNCH.replace("checkpoint: true", "checkpoint: true, approvers: [legal, brand]")
TWO = """\
steps:
  - {name: one, agent: Athena, checkpoint: true}
  - {name: two, agent: Athena, checkpoint: true}
"""


@pytest.fixture
def review(project, monkeypatch):
    def answering(*answers, options=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return project.run("review", *options)

    return answering


@pytest.fixture
def editor(monkeypatch):
    def saving(text):
        script = f"import sys; open(sys.argv[1], 'w').write({text!r})"
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))

    return saving


def test_approving_builds_on_to_the_deliverable(project, review):
    project.start().build()
    result = review("a")
    assert result.code == 0, result.text
    assert project.read("out/copy.md").splitlines()[1] in result.stdout
    assert "Tester" in project.read("checkpoints/copy.yaml")
    assert project.exists("out/email.html")


def test_an_unbuilt_campaign_is_written_first_and_the_summary_counts_every_build(project, review):
    project.start()
    result = review("r", "Make it warmer", "approve")
    assert (result.code, result.called) == (0, ["notes", "copy", "copy"])
    assert "Make it warmer" in result.requests[-1].prompt
    assert "Changes since you last read it" in result.stdout
    assert "3 calls" in result.stdout


@pytest.mark.parametrize("answers", [(), ("q",), ("s",), ("r",), ("r", "", "q")])
def test_leaving_decides_nothing(project, review, answers):
    project.start().build()
    before = project.snapshot()
    result = review(*answers)
    assert result.code == 3
    assert "Waiting for you" in result.stdout
    assert project.snapshot() == before


def test_the_first_question_costs_nothing(project, review):
    project.start(TWO).build()
    project.append("plan.yaml", "  - {name: three, agent: Athena}\n")
    assert review("q").called == []


def test_a_wrong_answer_in_a_pipe_stops_before_the_next_is_misread(project, review):
    project.start(TWO).build()
    result = review("x", "a")
    assert result.code == 2
    assert project.checkpoint_status("one") == "pending"


def test_a_skipped_step_is_not_asked_about_again(project, review):
    project.start(TWO).build()
    assert review("s", "a", "a").code == 3
    assert [project.checkpoint_status(name) for name in ("one", "two")] == ["pending", "approved"]


def test_a_new_price_shows_as_one_changed_word(project, review):
    project.start(TWO).write("drafts/one.md", "First line.\n\nIt costs ${price} a month.\n")
    project.finish().replace("brief.md", "$29", "$34")
    changes = review("q").stdout.partition("Changes since the last approval")[2]
    assert "It costs [-$29-]{+$34+} a month." in changes
    assert "First line" not in changes


@pytest.mark.parametrize(("answer", "is_kept"), [("k", True), ("t", False)])
def test_an_offer_is_settled_and_then_approved(project, review, answer, is_kept):
    project.start().finish().append("drafts/copy.md", "\nMy own words.\n")
    project.append("brief.md", "It now reads receipts.\n")
    project.build()
    result = review(answer, "a")
    assert result.code == 0, result.text
    assert "From yours to the new text" in result.stdout
    assert ("My own words." in project.read("out/email.html")) == is_kept


def test_a_draft_that_failed_its_checks_is_mended_before_it_can_be_approved(project, review, editor):
    project.start(TWO).finish().write("drafts/one.md", "It costs ${prise}.\n")
    left = review("q")
    assert left.code == 1
    assert "[a]pprove" not in left.stdout
    editor("It costs ${price}.\n")
    assert review("e", "a").code == 0
    assert project.read("out/one.md") == "It costs $29.\n"


def test_a_manual_draft_is_written_in_the_editor(project, review, editor):
    project.start("steps:\n  - {name: letter, agent: Apollo, manual: true, checkpoint: true}\n")
    editor("Dear reader.\n")
    result = review("e", "a")
    assert (result.code, result.called) == (0, [])
    assert project.read("out/letter.md") == "Dear reader.\n"


def test_an_editor_that_is_missing_is_explained(project, review, monkeypatch):
    project.start().build()
    monkeypatch.setenv("VISUAL", "no-such-editor")
    result = review("e")
    assert result.code == 2
    assert "Set EDITOR" in result.stderr


def test_each_role_is_asked_only_for_its_own_approval(project, review):
    project.start(ROLES).build()
    assert "It still needs brand" in review("a", "a", options=("--as", "Legal")).stdout
    assert "[a]pprove" not in review("a", options=("--as", "legal")).stdout
    assert 'Did you mean "brand"' in review("a", options=("--as", "brnad")).stderr
    assert not project.exists("out/email.html")
    assert review("a", "brand").code == 0


def test_a_pending_plan_is_asked_about_first(project, review):
    project.start().write("checkpoints/_plan.yaml", "status: pending\n")
    shown = review("q")
    assert (shown.code, shown.called) == (3, [])
    assert "agent: Hephaestus" in shown.stdout
    assert review("a", "a").code == 0


def test_a_gated_deliverable_is_shown_by_its_wording(project, review):
    project.start(LAUNCH.replace("depends_on: [copy]", "depends_on: [copy], checkpoint: true")).build()
    result = review("a", "r", "Wrong colour")
    assert result.code == 3
    assert "out/pending/email.html" in result.stdout
    assert "1 Example Street" in result.stdout
    assert review("a").code == 0


def test_the_cap_is_for_the_whole_sitting(project, review):
    prices = 'prices: {"openai/gpt-6-luna": {input: 0, output: 1}}\n'
    project.start(prices + TWO).build()
    project.server.respond = lambda seen: f"Take {len(project.server.requests)}. " + "Fine words. " * 1000
    result = review(*(answer for n in range(20) for answer in ("r", f"Again {n}")), options=("--max-cost", "0.03"))
    assert result.code == 1
    assert "Stopped by --max-cost of $0.03" in result.stdout
    assert 1 < len(result.called) <= 10


def test_a_text_cannot_move_the_cursor(project, review):
    project.start(TWO).build()
    project.write("drafts/one.md", "Free for ever.\x1b[2K\x1b[1A Or not.\n")
    result = review("q")
    assert "Free for ever." in result.stdout
    assert "\x1b" not in result.stdout
