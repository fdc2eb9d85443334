"""Planning again: a person's plan is never replaced, and Athena's never runs unapproved."""

import json

import pytest

from embercore_build.disk import files
from tests.support.planning import BLOG, EMAIL, NEWSLETTER, PARAGRAPH, will_propose
from tests.support.project import LAUNCH


@pytest.fixture
def planned(project):
    """With Athena's plan for an email, and one for a blog post to come."""
    will_propose(project.server, EMAIL, BLOG, NEWSLETTER)
    project.run("plan", PARAGRAPH, "--max-steps", "4")
    return project


def is_held(project, *arguments):
    result = project.build(*arguments)
    return result.code == 3 and set(result.states.values()) == {"blocked"} and not result.requests


def test_a_persons_edits_do_not_reopen_the_plan(planned):
    planned.decide_in_editor("_plan")
    planned.replace("plan.yaml", "briefly", "at length")
    assert planned.build().called == ["copy"]


def test_a_rejected_plan_is_revised_once_with_the_same_options(planned):
    planned.run("reject", "--plan", "-m", "Make it a blog post")
    (asked,) = planned.run("plan").requests
    assert all(text in asked.prompt for text in ("Make it a blog post", "name: copy", "at most 4 steps"))
    assert "name: post" in planned.read("plan.yaml")
    assert is_held(planned)
    assert planned.run("plan").requests == []
    planned.decide_in_editor("_plan", "rejected", "Now: a newsletter")
    (asked,) = planned.run("plan").requests
    assert "- Make it a blog post\n- Now: a newsletter" in asked.prompt


def test_a_revision_that_changes_nothing_says_so(planned):
    will_propose(planned.server, EMAIL)
    planned.run("reject", "--plan", "-m", "Better")
    assert "the same plan" in planned.run("plan").stdout
    assert planned.checkpoint_status("_plan") == "pending"


def test_a_new_plan_needs_a_new_approval(planned):
    planned.run("approve", "--plan")
    planned.append("brief.md", "We also have a blog.\n")
    planned.run("plan")
    assert "name: post" in planned.read("plan.yaml")
    assert is_held(planned)


def test_a_revision_goes_beside_an_edited_plan_and_keeps_its_settings(planned):
    will_propose(planned.server, EMAIL | {"description": "Warmer"})
    planned.replace("plan.yaml", "    type: email\n", "    type: email\n    context: [brief.md]\n")
    planned.append("plan.yaml", "budget: 3\n")
    mine = planned.read("plan.yaml")
    planned.run("reject", "--plan", "-m", "Warmer")
    planned.run("plan")
    assert planned.read("plan.yaml") == mine
    assert all(text in planned.read("plan.new.yaml") for text in ("Warmer", "context: [brief.md]", "budget: 3"))
    assert planned.run("plan").requests == []


def test_a_plan_beside_a_hand_written_one_has_its_own_gate(project):
    will_propose(project.server, BLOG)
    project.write("embercore.yaml", "name: agency\n")
    project.start()
    assert "embercore keep --plan --new" in project.run("plan").stdout
    assert project.read("plan.yaml") == LAUNCH
    assert is_held(project, "plan.new.yaml")
    assert project.build().called == ["notes", "copy"]


@pytest.mark.parametrize("way", ["deleted", "renamed"])
def test_the_plan_beside_moves_into_place_with_its_edits_and_its_gate(planned, way):
    planned.run("approve", "--plan")
    planned.append("plan.yaml", "# mine\n")
    planned.run("plan", "A blog post, please")
    planned.append("plan.new.yaml", "# mine too\n")
    planned.delete("plan.yaml")
    if way == "renamed":
        (planned.root / "plan.new.yaml").rename(planned.root / "plan.yaml")
    assert planned.run("plan").requests == []
    assert planned.read("plan.yaml").endswith("# mine too\n")
    assert "Beside" not in planned.read("plan.yaml")
    assert not list(planned.root.glob("plan.new*"))
    assert is_held(planned)
    planned.run("plan", "A newsletter, please")
    assert planned.read("plan.yaml").endswith("# mine too\n")


def test_keep_new_takes_the_plan_beside_and_the_record_keeps_the_persons_own(project):
    will_propose(project.server, BLOG, EMAIL)
    project.start().run("plan")

    assert project.run("keep", "--plan", "--new").code == 0

    assert "name: post" in project.read("plan.yaml")
    assert not list(project.root.glob("plan.new*"))
    assert is_held(project)
    assert project.run("plan").requests == []
    project.run("plan", "An email, please")
    assert json.loads(project.read("records/_plan.json"))["displaced"] == [LAUNCH]


@pytest.mark.parametrize("is_edited", [False, True])
def test_keep_stays_with_the_persons_plan_and_drops_the_one_beside_unless_it_was_edited(project, is_edited):
    will_propose(project.server, BLOG)
    assert project.start().run("keep", "--plan").code == 2
    project.run("plan")
    if is_edited:
        project.append("plan.new.yaml", "# mine\n")

    assert project.run("keep", "--plan").code == 0

    assert (project.read("plan.yaml"), bool(list(project.root.glob("plan.new*")))) == (LAUNCH, is_edited)
    assert project.build().called == ["notes", "copy"]


def test_an_edited_plan_beside_is_not_replaced_either(project):
    will_propose(project.server, EMAIL, BLOG)
    project.start().run("plan")
    project.append("plan.new.yaml", "# mine\n")
    project.run("plan", "--max-steps", "3")
    assert project.read("plan.new.yaml").endswith("# mine\n")
    assert is_held(project, "plan.2.new.yaml")
    project.delete("plan.yaml")
    assert project.run("plan", "--json").codes == ["ambiguous-file"]


@pytest.mark.parametrize("workflow", ["custom", "weekly-newsletter"])
def test_what_new_wrote_is_no_persons_work(project, workflow):
    will_propose(project.server, NEWSLETTER)
    project.run("new", ".", "--workflow", workflow)
    (asked,) = project.run("plan", PARAGRAPH).requests
    assert f"Workflow: {workflow}" in asked.prompt
    assert project.read("plan.yaml").startswith("# yaml-language-server")
    assert is_held(project)
    project.run("approve", "--plan")
    (writing,) = project.build().requests
    assert "bookkeeping" in writing.text
    assert "invoice" not in asked.text + writing.text


def test_a_scaffold_that_has_been_built_on_stays(project):
    will_propose(project.server, BLOG)
    project.run("new", ".")
    scaffold = project.finish().read("plan.yaml")
    project.run("plan")
    assert (project.read("plan.yaml"), project.exists("plan.new.yaml")) == (scaffold, True)


def test_a_plan_that_is_saved_during_the_call_stays(planned):
    def meanwhile(_):
        planned.write("plan.yaml", LAUNCH)
        return BLOG

    will_propose(planned.server, meanwhile)
    assert planned.run("plan", "--max-steps", "3", "--json").codes == ["changed-meanwhile"]
    assert planned.read("plan.yaml") == LAUNCH
    assert planned.run("plan", "--max-steps", "3").requests == []
    assert "name: post" in planned.read("plan.new.yaml")


@pytest.mark.parametrize("file", ["checkpoints/_plan.yaml", "plan.yaml", "records/_plan.json"])
def test_a_crash_leaves_no_ungated_plan_and_loses_no_feedback(planned, monkeypatch, file):
    planned.run("reject", "--plan", "-m", "Make it a blog post")
    write_bytes = files.write_bytes

    def crashing(path, data, shown, **options):
        if shown == file:
            raise KeyboardInterrupt
        write_bytes(path, data, shown, **options)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_bytes", crashing)
        assert planned.run("plan").code == 130
    assert is_held(planned)
    assert planned.run("plan").requests == []
    assert "name: post" in planned.read("plan.yaml")
    assert is_held(planned)
