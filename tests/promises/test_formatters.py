"""A change that leaves the meaning alone costs no call and lifts no rejection."""

import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest

from tests.support.project import BRIEF
from tests.support.scripted import translating_reply

ROOT = Path(__file__).parents[2]
PRETTIER = ROOT / ".tools/node_modules/.bin/prettier"
TEXT = "# Café news\nIt is *very* good for ${price}.\n\n* One thing\n* Two things\n\nSee you soon.\n"
PLAN = """\
steps:
  - {name: pitch, agent: Apollo, checkpoint: true, translate: [de], reviewer: openai/gpt-6-sol}
  - {name: aside, agent: Apollo}
  - {name: story, agent: Apollo, depends_on: [pitch, aside], context: [faq.md], prompt: 'Say "hello"'}
  - {name: page, agent: Hephaestus, type: landing-page, depends_on: [aside], checkpoint: true}
  - {name: gate, agent: Hermes, depends_on: [pitch, page], checkpoint: true}
  - {name: archive, agent: Hestia, depends_on: [gate], checkpoint: true}
  - {name: refused, agent: Apollo}
"""
FRONT = "---\ntitle: 'News'\n---\n"
SOURCES = ("brief.md", "faq.md", "drafts/pitch.md", "drafts/aside.md", "drafts/refused.md")
HARMLESS = {
    "trailing space": lambda text: text.replace(".\n", ". \n"),
    "no-break space": lambda text: text.replace("See you", "See\u00a0you"),
    "extra blank line": lambda text: text.replace("\n\n", "\n\n\n"),
    "blank line under a heading": lambda text: text.replace("news\n", "news\n\n"),
    "list markers": lambda text: text.replace("\n* ", "\n- "),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "emphasis": lambda text: text.replace("*very*", "_very_"),
    "quotes in YAML": lambda text: "\n" + text.replace("'News'", '"News"'),
}


@pytest.fixture
def settled(project):
    project.start(PLAN, brief=f"{BRIEF}\n{TEXT}").write("faq.md", TEXT)
    for name in SOURCES[2:]:
        project.write(name, FRONT + TEXT)
    project.server.respond = translating_reply
    project.finish().run("reject", "refused")
    return project


def assert_nothing_reopens(project):
    result = project.build()
    assert result.called == []
    assert [name for name, state in result.states.items() if state not in ("built", "fresh")] == ["refused"]
    assert not project.exists("out/refused.md")


def test_formatting_costs_nothing_and_moves_no_decision(settled):
    checkpoints = settled.snapshot("checkpoints")
    for change in HARMLESS.values():
        for name in SOURCES:
            settled.write(name, change(settled.read(name)).encode())
        assert_nothing_reopens(settled)

    assert settled.snapshot("checkpoints") == checkpoints
    assert "See\u00a0you" in settled.read("out/page.html")
    assert settled.clone().build("--frozen").states["archive"] == "built"


@pytest.mark.skipif(not PRETTIER.exists(), reason="needs: npm install --no-save --prefix .tools prettier")
def test_prettier_over_every_file_of_a_campaign_changes_nothing_that_counts(settled):
    before = settled.snapshot()
    subprocess.run([PRETTIER, "--write", "."], cwd=settled.root, check=True, capture_output=True)

    assert all(settled.snapshot()[name] != before[name] for name in (*SOURCES, "checkpoints/pitch.yaml"))
    assert_nothing_reopens(settled)


@pytest.mark.skipif(not PRETTIER.exists(), reason="needs: npm install --no-save --prefix .tools prettier")
def test_what_prettier_damages_is_not_sent_and_a_new_campaign_keeps_it_away(project):
    texts = {
        "tag": "Hello *|FNAME|*, welcome.\n",
        "condition": "*|IF:FNAME|*Hello*|END:IF|* there.\n",
        "table": "| Who | What |\n|---|---|\n| *|FNAME|* | A gift |\n",
        "list": "* a\n<<<<<<< HEAD\n* b\n=======\n* c\n>>>>>>> rival\n",
        "quotation": "> a\n<<<<<<< HEAD\n> b\n=======\n> c\n>>>>>>> rival\n",
    }
    project.run("new", "fresh")
    project.start("steps:\n  - {name: tag, agent: Apollo, manual: true}\n")
    for name, text in texts.items():
        project.write(f"texts/{name}.md", text)
        project.write(f"fresh/drafts/{name}.md", text)
    subprocess.run([PRETTIER, "--write", "texts"], cwd=project.root, check=True, capture_output=True)
    subprocess.run([PRETTIER, "--write", "."], cwd=project.root / "fresh", check=True, capture_output=True)

    for name, text in texts.items():
        project.write("drafts/tag.md", project.read(f"texts/{name}.md").encode())
        assert ("merge-conflict" if "HEAD" in text else "damaged-merge-tag") in project.build().codes, name
        assert (project.exists("out/tag.md"), project.read(f"fresh/drafts/{name}.md")) == (False, text)


def test_conflict_markers_that_a_post_shows_as_code_are_no_conflict(project):
    project.start("steps:\n  - {name: tip, agent: Apollo, manual: true}\n")
    project.write("drafts/tip.md", b"Look for `<<<<<<< HEAD`:\n\n```\n <<<<<<< HEAD\n >>>>>>> rival\n```\n")

    assert project.build().code == 0


def test_spacing_that_readers_would_see_reopens_the_approval_but_calls_no_model(settled):
    for name in ("drafts/pitch.md", "drafts/refused.md"):
        settled.replace(name, "See you", "See\n\nyou")

    result = settled.build()

    assert "only its spacing changed" in result.step("pitch")["reason"]
    assert (result.called, result.states["refused"]) == ([], "waiting")


@pytest.mark.parametrize(("old", "new"), [("Two things", "Two things!"), ("* One", "One"), ("*very*", "~~very~~")])
def test_a_mark_that_says_something_is_a_change(settled, old, new):
    settled.replace("faq.md", old, new)

    assert settled.build().called == ["story"]


@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_a_released_campaign_can_be_formatted(project, change):
    shutil.copytree(ROOT / "tests/releases/format-1-example", project.root, dirs_exist_ok=True)
    for name in ("brief.md", "notes/faq.md", *(f"drafts/{name}" for name in project.snapshot("drafts"))):
        project.write(name, change(project.read(name).replace("\n- ", "\n* ")).encode())

    result = project.build()

    assert (result.code, result.called) == (0, [])


def test_trimmed_feedback_is_not_answered_twice(project):
    project.start("steps:\n  - {name: pitch, agent: Apollo, checkpoint: true}\n").write("drafts/pitch.md", "Mine.\n")
    project.run("reject", "pitch", "-m", "Shorter. \nWarmer.")
    assert project.build().called == ["pitch"]

    project.replace("checkpoints/pitch.yaml", "Shorter. \n", "Shorter.\n")

    assert project.build().called == []


def test_a_checkout_with_crlf_keeps_the_approval_of_a_page_with_a_logo(project):
    project.start(
        """\
        steps:
          - {name: copy, agent: Apollo, type: landing-page}
          - {name: page, agent: Hephaestus, depends_on: [copy], assets: [assets/logo.svg], checkpoint: true}
          - {name: gate, agent: Hermes, depends_on: [page], checkpoint: true}
        """
    ).write("assets/logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">\n</svg>\n')
    clone = project.finish().clone("crlf", "-c", "core.autocrlf=true")

    assert b"\r\n" in clone.snapshot()["assets/logo.svg"]
    assert (clone.build("--frozen").code, clone.snapshot("out")) == (0, project.snapshot("out"))
