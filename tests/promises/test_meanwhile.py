"""What happens on the disk during a call, and money that could not be kept."""

import json
import os
import shutil
import sys

import pytest

from tests.support.project import BRIEF, step_of
from tests.support.stand_in import default_reply

PLAN = """\
steps:
  - {name: pitch, agent: Apollo, checkpoint: true}
  - {name: page, agent: Hephaestus, depends_on: [pitch]}
  - {name: story, agent: Apollo, depends_on: [pitch]}
  - {name: sequel, agent: Apollo, depends_on: [story]}
"""
ONE = "steps:\n  - {name: pitch, agent: Apollo, checkpoint: true}\n"
MANY = f"steps:\n  - {{name: note, agent: Apollo, for_each: {{n: {list(range(20))}}}}}\n"


def during(project, step, action):
    project.server.respond = lambda seen: (step_of(seen) == step and action() and None) or default_reply(seen)


def test_a_rejection_during_a_call_holds_what_rests_on_it(project):
    project.start(PLAN).build()
    project.run("approve", "pitch")
    during(project, "story", lambda: project.decide_in_editor("pitch", "rejected"))

    result = project.build()

    assert (result.code, result.called, project.exists("drafts/story.md")) == (3, ["story"], True)
    assert set(project.snapshot("out")) == {"index.html", "manifest.json", "pending/pitch.md"}


def test_a_record_that_is_merged_in_during_its_call_loses_nothing(project):
    teammate = project.start(ONE).clone()
    teammate.build()
    teammate.append("drafts/pitch.md", "My own line.\n")
    teammate.run("approve", "pitch")
    project.append("brief.md", "It is new.\n")
    during(project, "pitch", lambda: shutil.copytree(teammate.root / "records", project.root / "records"))

    assert project.build().called == ["pitch"]

    assert "My own line." in json.loads(project.read("records/pitch.json"))["approved"]["text"]


def test_a_build_outlives_its_local_folder_and_keeps_its_lock(project):
    others = []

    def delete_and_build_again():
        shutil.rmtree(project.root / ".embercore")
        others.append(project.spawn("build"))
        assert "Waiting for it" in others[0].stdout.readline()

    during(project.start(ONE), "pitch", delete_and_build_again)

    assert project.build().code == 3
    others[0].communicate(timeout=60)
    assert len(project.server.requests) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")
def test_no_call_starts_once_a_reply_cannot_be_kept(project):
    import resource

    def fill_the_disk(seen):
        resource.prlimit(build.pid, resource.RLIMIT_FSIZE, (0, 0))
        return default_reply(seen)

    project.start(MANY).server.respond = fill_the_disk
    build = project.spawn("build", "-j", "2")

    assert "Cannot write here" in build.communicate(timeout=120)[0]
    assert (build.returncode, len(project.server.requests) <= 2) == (1, True)
    again = project.run_process("build", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert (again.code, again.called) == (1, [])


def test_drafts_records_and_checkpoints_are_flushed_before_they_take_their_names(project, monkeypatch):
    flushed, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino) or fsync(descriptor))

    project.start(ONE).build()

    for name in ("drafts/pitch.md", "records/pitch.json", "checkpoints/pitch.yaml", "drafts"):
        assert (project.root / name).stat().st_ino in flushed, name


def test_redo_never_brings_back_a_text_that_was_thrown_away(project):
    project.server.respond = lambda seen: "A text" + " again" * len(project.server.requests)
    project.start(ONE).build()
    project.commit()
    project.build("--redo", "pitch")
    dropped = project.read("drafts/pitch.md")
    project.git("checkout", ".")

    assert project.build("--redo", "pitch").called == ["pitch"]
    assert project.read("drafts/pitch.md") != dropped


def test_superseded_feedback_leaves_the_prompt(project):
    project.start(ONE).build()
    project.run("reject", "pitch", "-m", "Call them zeppelins", "--remember")
    project.build()
    project.run("reject", "pitch", "-m", "Call them guests", "--remember", "--supersedes", "1")

    (asked,) = project.build().requests

    assert ("guests" in asked.text, "zeppelins" in asked.text) == (True, False)


def test_the_reviewing_model_reads_again_when_a_fact_changes_that_the_text_does_not_show(project):
    project.start("steps:\n  - {name: pitch, agent: Apollo, manual: true, reviewer: openai/gpt-6-sol}\n")
    project.write("drafts/pitch.md", "Less than a dollar a day.\n")
    project.build()
    project.replace("brief.md", "$29", "$900")

    assert [project.build().called, project.build().called] == [["pitch"], []]


def test_a_long_brief_is_stored_once_and_still_tells_a_revision_what_changed(project):
    project.start(MANY, brief=BRIEF + "It keeps every receipt.\n" * 900).build()
    project.append("brief.md", "It files taxes.\n")

    assert "Added: It files taxes." in project.build().requests[0].prompt
    assert sum(b"It keeps every receipt" in data for data in project.snapshot("records").values()) == 1


def test_a_frozen_build_names_a_draft_that_is_missing(project):
    project.start(ONE).finish().delete("drafts/pitch.md")

    (finding,) = project.build("--frozen").json["findings"]

    assert (finding["code"], finding["file"], project.build().codes) == ("missing-draft", "drafts/pitch.md", [])


@pytest.mark.parametrize("with_local_notes", [True, False])
def test_rejected_text_does_not_stay_in_silence_when_the_manifest_is_lost(project, with_local_notes):
    project.start(ONE).finish().run("reject", "pitch")
    project.delete("out/manifest.json")
    if not with_local_notes:
        shutil.rmtree(project.root / ".embercore")

    named = {finding["file"] for finding in project.build().json["findings"]}

    assert named == (set() if with_local_notes else {"out/pitch.md", "out/index.html"})
    assert project.exists("out/pitch.md") != with_local_notes


def test_an_empty_cell_that_would_leave_a_gap_is_named(project):
    project.write("people.csv", "Email,First Name\na@example.com,\nb@example.com,Bo\n")
    project.start(
        """\
        steps:
          - {name: note, agent: Apollo, manual: true, for_each: people.csv}
          - {name: mail, agent: Hephaestus, for_each: people.csv, content: {body: "Hello ${first_name},"}}
        """
    ).write("drafts/note/a-example-com.md", "Hello ${first_name},\n")

    found = project.build().json["findings"]

    assert [(f["code"], f["file"]) for f in found] == [
        ("empty-value", "drafts/note/a-example-com.md"),
        ("empty-value", "plan.yaml"),
    ]
    assert all('"first_name"' in finding["message"] for finding in found)


def test_a_cycle_hides_no_other_mistake(project):
    project.start(
        "steps:\n  - {name: a, agent: Apollo, depends_on: [b], prompt: '${nope}'}\n"
        "  - {name: b, agent: Apollo, for_each: a}\n"
    )

    assert {"cycle", "unknown-placeholder"} <= set(project.run("check", "--json").codes)


@pytest.mark.parametrize("name", ['".env "', "prod.env.", '".env::$DATA"', '".git./config"'])
def test_no_spelling_of_a_secret_file_is_read(project, name):
    project.start(f"steps:\n  - {{name: a, agent: Apollo, context: [{name}]}}\n")

    assert project.build().codes == ["unsafe-path"]


@pytest.mark.parametrize(("jobs", "marked"), [("1", ["note/a", "note/b"]), ("8", [])])
def test_a_prompt_is_marked_for_anthropics_cache_only_if_a_later_call_can_read_it(project, monkeypatch, jobs, marked):
    for name, value in project.server.environment("anthropic").items():
        monkeypatch.setenv(name, value)
    plan = (
        "steps:\n  - {name: note, agent: Apollo, for_each: {n: [a, b]}}\n  - {name: blog, agent: Apollo, type: blog}\n"
    )
    project.start(plan, brief=BRIEF + "It keeps every receipt.\n" * 300)

    sent = project.build("-j", jobs, "--model", "anthropic/claude-sonnet-5-5").requests

    assert [step_of(seen) for seen in sent if "cache_control" in seen.body["system"][0]] == marked
