"""Git never joins a decision on one branch to a text from another."""

import re
import shutil
from pathlib import Path

import pytest

PLAN = "steps:\n  - {name: pitch, agent: Apollo, %s}\n  - {name: page, agent: Hephaestus, depends_on: [pitch]}\n"
UNREAD = "Nobody has read this.\n"
CHECKPOINT = "checkpoints/pitch.yaml"


def by_word(project):
    project.write(CHECKPOINT, re.sub(r"(?m)^(status|  \w+): pending", r"\1: approved", project.read(CHECKPOINT)))


def by_line(project):
    project.write(CHECKPOINT, re.sub(r"(?m)^(status|  \w+): pending.*", r"\1: approved", project.read(CHECKPOINT)))


def diverge(project, gate, approve):
    """`main` approves a text that `rival` has rewritten."""
    project.start(PLAN % gate).build()
    project.commit()
    project.git("checkout", "-qb", "rival")
    project.append("drafts/pitch.md", UNREAD)
    project.build()
    project.commit()
    project.git("checkout", "-q", "main")
    approve(project)


@pytest.mark.parametrize("gate", ["checkpoint: true", "approvers: [legal, brand]"])
@pytest.mark.parametrize("approve", [by_word, by_line])
def test_changing_the_word_or_the_whole_line_is_a_full_approval(project, gate, approve):
    project.start(PLAN % gate).build()
    content = re.search(r"content: sha256:(\w{8})", project.read(CHECKPOINT))[1]
    assert f"status: pending  # text {content}\n" in project.read(CHECKPOINT)

    approve(project)

    assert (project.build().code, project.manifest()["page.md"]["signed"]) == (0, True)


@pytest.mark.parametrize("gate", ["checkpoint: true", "approvers: [legal, brand]"])
@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick", "stash"])
def test_branches_that_disagree_conflict(project, gate, how):
    diverge(project, gate, by_word)
    if how == "stash":
        project.git("stash")
        project.git("merge", "rival")
    else:
        project.commit()

    assert not project.try_git(*(("stash", "pop") if how == "stash" else (how, "rival")))
    assert project.git("diff", "--name-only", "--diff-filter=U").split() == [CHECKPOINT]
    assert project.build().codes == ["merge-conflict"]


@pytest.mark.parametrize("gate", ["checkpoint: true", "approvers: [legal, brand]"])
@pytest.mark.parametrize("approve", [by_word, by_line])
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_merge_that_takes_one_side_approves_nothing_unread(project, gate, approve, side):
    diverge(project, gate, approve)
    project.commit()
    project.git("merge", "-X", side, "rival")

    assert project.build().states == {"pitch": "waiting", "page": "blocked"}


@pytest.mark.parametrize("line", ["status", "  legal"])
def test_a_line_that_names_another_text_is_pending_and_can_be_approved_again(project, line):
    project.start(PLAN % "approvers: [legal]").build()
    by_word(project)
    project.write(CHECKPOINT, re.sub(rf"(?m)^({line}: approved).*", r"\1  # text 0badc0de", project.read(CHECKPOINT)))
    project.replace(CHECKPOINT, "  legal: approved", "  legal: approved" if "legal" in line else "  legal: pending")

    assert "was for another text" in project.build().step("pitch")["reason"]
    assert "0badc0de" not in project.read(CHECKPOINT)
    by_word(project)
    assert project.build().code == 0


def test_a_comment_beside_the_mark_is_kept_and_the_mark_is_not_repeated(project):
    project.start(PLAN % "checkpoint: true").build()
    project.write(CHECKPOINT, re.sub(r"(# text \w+)", r"\1 ask Legal", project.read(CHECKPOINT)))
    project.run("approve", "pitch")

    assert (project.read(CHECKPOINT).count("# text"), "ask Legal\n" in project.read(CHECKPOINT)) == (1, True)


def test_a_released_campaign_is_not_rewritten_and_its_approval_does_not_merge_onto_new_text(project):
    shutil.copytree(Path(__file__).parents[1] / "releases/format-1", project.root, dirs_exist_ok=True)
    project.commit()
    project.build()
    assert project.git("status", "--porcelain", "checkpoints", "drafts") == ""
    project.commit()

    project.git("checkout", "-qb", "rival")
    project.append("drafts/half-approved.md", UNREAD)
    project.build()
    project.commit()
    project.git("checkout", "-q", "main")
    project.replace("checkpoints/half-approved.yaml", "brand: pending", "brand: approved")
    project.commit()
    project.git("merge", "-X", "ours", "rival")

    assert project.build().code in (2, 3)
    assert not project.exists("out/half-approved.md")
