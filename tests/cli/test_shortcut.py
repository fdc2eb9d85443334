"""A build with nothing to do stays light, and its shortcut misses nothing."""

import os
import re
import time

import pytest

from embercore_build.cli import shortcut
from tests.support.watcher import eventually

HEAVY = {"litellm", "premailer", "jinja2", "rich"}


def imported_by_build(project):
    result = project.run_process("build", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    return result, set(re.findall(r"\| +(\w+)[\w.]*$", result.stderr, re.MULTILINE))


@pytest.fixture
def built(project):
    project.start().finish()
    # No shortcut is kept for files that changed this very moment.
    changed = max(path.stat().st_ctime_ns for path in project.root.rglob("*"))
    eventually(lambda: time.time_ns() > changed + shortcut._TICK_NS)
    return project


@pytest.fixture
def settled(built):
    """Built, and then found to have nothing to do."""
    assert built.run("build").code == 0
    assert built.exists(".embercore/nothing-to-do")
    return built


def test_nothing_to_do_imports_no_heavy_library_and_the_next_time_not_even_click(built):
    first, slow = imported_by_build(built)
    second, quick = imported_by_build(built)

    assert "click" in slow
    assert not slow & HEAVY
    assert not quick & {"click", "yaml", *HEAVY}
    assert (second.code, second.stdout) == (0, first.stdout)


def test_an_edit_that_keeps_the_size_and_the_modification_time_is_seen(settled):
    path = settled.root / "drafts/copy.md"
    before = path.stat()
    with open(path, "r+b") as draft:
        draft.seek(-2, os.SEEK_END)
        draft.write(b"Z")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert settled.run_process("build").code == 3


@pytest.mark.parametrize(
    "new_file", ["templates/email-basic.html", "drafts/copy.new.md", "guides/email.md", "plan.yml"]
)
def test_a_file_that_appears_ends_the_shortcut(settled, new_file, monkeypatch):
    from embercore_build.cli import shortcut

    monkeypatch.chdir(settled.root)
    assert shortcut.replay(["build"]) == 0

    settled.write(new_file, "new\n")

    assert shortcut.replay(["build"]) is None


def test_another_command_line_or_model_ends_the_shortcut(settled, monkeypatch):
    from embercore_build.cli import shortcut

    monkeypatch.chdir(settled.root)
    assert shortcut.replay(["build", "--strict"]) is None

    monkeypatch.setenv("EMBERCORE_MODEL", "openai/gpt-6-sol")
    assert shortcut.replay(["build"]) is None
