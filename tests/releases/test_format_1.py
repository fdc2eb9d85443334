"""A campaign that was stored in format version 1 opens in this release with no call and no lost approval.

format-1/ was built against the stand-in server. Never build it again or edit it: that would hide the break.
"""

import shutil
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parent / "format-1"
WAITING = {"offered": "waiting", "rejected": "waiting", "half-approved": "waiting"}


@pytest.fixture
def stored(project):
    shutil.copytree(FIXTURE, project.root, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("flags", [["--frozen"], []])
def test_every_draft_is_up_to_date_and_every_decision_stands(stored, flags):
    drafts = stored.snapshot("drafts")

    result = stored.build(*flags)

    assert result.called == []
    assert {name: state for name, state in result.states.items() if state not in ("built", "fresh")} == WAITING
    assert stored.snapshot("drafts") == drafts
    assert [stored.manifest()[path]["approval"] for path in ("email.html", "archive.zip")] == ["approved", "approved"]


def test_what_its_records_remember_still_works(stored):
    stored.run("keep", "offered", "--new")
    stored.delete("drafts/copy.md")

    assert stored.build().called == []
    assert "A line by hand." in stored.read("drafts/copy.md")
    assert "An edit that stays." in stored.read("records/offered.json")
    assert "$19" in stored.read("out/edition/first.md")


def test_its_reviews_stand_until_a_fact_changes(stored):
    assert stored.build().called == []
    stored.replace("brief.md", "example.com/start", "example.com/go")

    assert stored.build().called == ["reviewed"]
