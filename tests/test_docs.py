"""The manual is run, not just read."""

import re
import shlex
from pathlib import Path

import click
import pytest

from embercore_build.cli.main import embercore

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "example-campaign/README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:^`(?P<file>[^`\n]+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    ("page", "exit_codes", "promised"),
    [
        ("getting-started", "030030000", ["my-launch/out/email.eml", "my-launch/out/blog.md"]),
        ("launch", "030300", ["out/email/founders-de-de.html", "out/blog/fr-fr.md"]),
        (
            "launch-sequence",
            "30030000000",
            ["out/email/open-de-de.html", "out/calendar.ics", "out/social/buffer-x.csv"],
        ),
        ("sign-off", "30000", ["out/email.html"]),
        ("newsletter", "030300", ["out/newsletter/week-02.html"]),
        ("types", "300", ["out/handout.html"]),
        ("agency", "0003000000", ["clients/bolt/drafts/email-copy.md", "clients/acme/memory.md", "memory.md"]),
    ],
)
def test_a_how_to_works_as_printed(project, page, exit_codes, promised):
    folder, expected = ".", list(map(int, exit_codes))
    for block in BLOCK.finditer((ROOT / f"docs/{page}.md").read_text(encoding="utf-8")):
        if block["file"]:
            project.write(block["file"], block["text"])
        for line in block["text"].splitlines() if block["language"] == "sh" else ():
            program, *arguments = shlex.split(line)
            if program == "cd":
                folder = arguments[0]
            else:
                result = project.run(*arguments, cwd=folder)
                assert result.code == expected.pop(0), f"{line}\n{result.text}"
                assert not re.search(r"changed-copy|no-copy-shown|(?:ambiguous|unrendered)-markup", result.text), line

    assert not expected
    assert [path for path in promised if not project.exists(path)] == []


def test_the_command_reference_has_every_option_and_no_other():
    text = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    context = click.Context(embercore)
    for name in embercore.list_commands(context):
        options = {flag for option in embercore.get_command(context, name).params for flag in option.opts}
        row = (
            text.partition("## build")[2].partition("## Exit")[0]
            if name == "build"
            else re.search(rf"(?m)^\| `{name}\b.*", text)[0]
        )

        assert set(re.findall(r"`(--?[\w-]+)", row)) == {flag for flag in options if flag[0] == "-"} - {
            "-C",
            "--json",
        }, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:|mailto:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
