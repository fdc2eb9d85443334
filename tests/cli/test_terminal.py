"""`embercore review` through a pseudo-terminal."""

import os
import sys
import threading

import pytest

from tests.support.stand_in import default_reply
from tests.support.watcher import eventually

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
PROMPT = r"uit\s+\S*> "


@pytest.fixture
def terminal(project, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\nprintf "Type: "; read -r line; echo "$line" > "$1"\n')
    editor.chmod(0o755)
    started = []

    def review():
        environment = {**os.environ, "VISUAL": str(editor), "TERM": "xterm"}
        arguments = ["-m", "embercore_build", "review"]
        child = pexpect.spawn(
            sys.executable, arguments, cwd=project.root, env=environment, encoding="utf-8", timeout=90
        )
        started.append(child)
        child.expect(PROMPT)
        return child

    project.start("steps:\n  - {name: notes, agent: Athena, checkpoint: true}\n").build()
    yield review
    for child in started:
        child.close(force=True)


def answer(child, line, then=PROMPT):
    child.sendline(line)
    child.expect(then)
    return child.before


def exit_code(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_an_edit_is_shown_before_it_is_approved_and_a_slip_is_mended_on_the_spot(project, terminal):
    child = terminal()
    answer(child, "what?", "Type one of a, r, e, s, q")
    answer(child, "e", "Type: ")
    assert "conflict markers" in answer(child, "<<<<<<< mine")
    answer(child, "e", "Type: ")
    assert "Only $29." in answer(child, "Only ${price}.")
    answer(child, "a", "Done")
    assert exit_code(child) == 0
    assert project.read("out/notes.md") == "Only $29.\n"


def test_text_that_changed_behind_the_prompt_is_not_approved(project, terminal):
    child = terminal()
    project.write("drafts/notes.md", "Other words.\n")
    assert project.build().code == 3, "the prompt holds no lock"
    shown = answer(child, "a")
    assert "nothing was decided" in shown
    assert "Other words." in shown
    child.sendeof()
    assert exit_code(child) == 3
    assert project.checkpoint_status("notes") == "pending"


def test_a_key_pressed_during_a_revision_does_not_approve_it(project, server, terminal):
    calls, release = len(server.requests), threading.Event()
    server.respond = lambda seen: release.wait(90) and default_reply(seen)
    child = terminal()
    answer(child, "r", "What should change")
    child.sendline("Shorter")
    eventually(lambda: server.requests[calls:])
    child.sendline("a")
    release.set()
    child.expect(PROMPT)
    child.sendintr()
    assert exit_code(child) == 130
    assert "Shorter" in server.requests[-1].prompt
    assert project.checkpoint_status("notes") == "pending"


@pytest.mark.parametrize(("reply", "status", "code"), [("", "pending", 1), ("y", "approved", 0)])
def test_approve_all_asks_first_about_a_change_that_was_never_shown(project, reply, status, code):
    project.start("steps:\n  - {name: notes, agent: Athena, checkpoint: true}\n").build()
    project.append("drafts/notes.md", "Free for life.\n")
    arguments = ["-m", "embercore_build", "approve", "--all"]
    child = pexpect.spawn(sys.executable, arguments, cwd=project.root, encoding="utf-8", timeout=90)

    child.expect(r"(?s)Free for life.*\[y/N\]")
    answer(child, reply, then=pexpect.EOF)
    child.close()

    assert (project.checkpoint_status("notes"), child.exitstatus) == (status, code)
