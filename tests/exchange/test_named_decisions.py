"""A decision that somebody else made, for the text that they name."""

import re

import pytest


def content_of(project, step="copy"):
    return re.search(r"(?m)^content: (\S+)", project.read(f"checkpoints/{step}.yaml"))[1]


@pytest.mark.parametrize("command", ["approve", "reject"])
def test_a_decision_on_another_hash_records_nothing(project, command):
    project.start().build()
    read = content_of(project)
    project.append("drafts/copy.md", "\nFree for life.\n")
    before = project.snapshot()

    result = project.run(command, "copy", "--content", read[7:19], "--json")

    assert (result.code, result.codes) == (1, ["changed-meanwhile"])
    assert project.snapshot() == before


@pytest.mark.parametrize("typed", [lambda h: h, lambda h: h[7:19].upper(), lambda h: f"{h[7:11]} {h[11:19]}"])
def test_the_checkpoint_keeps_who_decided_and_who_recorded_it(project, typed):
    project.start().build()
    assert project.run("approve", "copy", "--content", typed(content_of(project)), "--by", "Ada Law").code == 0
    checkpoint = project.read("checkpoints/copy.yaml")
    assert "approved_by: Ada Law\n" in checkpoint
    assert re.search(r"recorded_by: .?Tester <tester@example.com>", checkpoint)
    assert project.build().code == 0


def test_a_hash_that_is_too_short_to_name_a_text_is_refused(project):
    project.start().build()
    result = project.run("approve", "copy", "--content", content_of(project)[7:15])
    assert result.code == 2
    assert "12 digits" in result.stderr
