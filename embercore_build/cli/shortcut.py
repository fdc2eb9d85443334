"""Gives the answer of a build with nothing to do, as long as no file that the last build looked at has changed.

A file counts as unchanged by its inode, size, modification time and change time. Programs can set the first three,
but not the last, so an edit that keeps the size and the modification time is still seen. Windows has no such time,
and gets no shortcut. This module imports only what Python has loaded already.
"""

import os
import sys

from embercore_build import version

# Importing `typing` for this name would take a quarter of the time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from embercore_build.disk.unchanged import Unchanged

_FILE = os.path.join(".embercore", "nothing-to-do")
_SWITCHES = {"--json", "--strict", "--frozen", "--auto-approve"}
_VALUED = {"-C", "-j", "--jobs", "--step", "--model", "--provider", "--max-cost"}
_SETTINGS = ("EMBERCORE_", "CI", "NO_COLOR", "TERM", "GITHUB_ACTIONS")


def _stamp_path(arguments: list[str]) -> str | None:
    """Where the stamp of this command line would be, if it is a plain build."""
    if os.name != "posix" or arguments[:1] not in (["build"], ["run"]) or os.environ.get("GITHUB_ACTIONS"):
        return None
    folder, path = ".", ""
    rest = iter(arguments[1:])
    for argument in rest:
        if argument in _VALUED:
            value = next(rest, "")
            folder = value if argument == "-C" else folder
        elif not argument.startswith("-"):
            path = argument
        elif argument not in _SWITCHES and not (argument.startswith("-j") and argument[2:].isdigit()):
            return None
    return os.path.join(folder, path, _FILE)


def _question(arguments: list[str], stamp: str) -> str:
    """All that an answer depends on, besides the campaign's files. Of a key, only whether it is set."""
    settings = sorted(
        (name, bool(value) if name.endswith(("_KEY", "_URL", "_BASE")) else value)
        for name, value in os.environ.items()
        if name.startswith(("ANTHROPIC_", "OPENAI_", "GEMINI_", *_SETTINGS)) and _matters(name)
    )
    # The folder's inode ties a stamp to this machine, should one ever arrive through git.
    here = os.stat(os.path.dirname(stamp)).st_ino
    return ascii(
        (arguments, os.getcwd(), here, sys.path, sys.stdout.isatty(), settings, _signatures([version.__file__]))
    )


def _matters(name: str) -> bool:
    return name in _SETTINGS or name.startswith("EMBERCORE_") or name.endswith(("_KEY", "_URL", "_BASE"))


def _signatures(paths: list[str]) -> str:
    found = []
    for path in paths:
        try:
            info = os.stat(path)
            found.append(f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}")
        except OSError:
            found.append("-")
    return ",".join(found)


def replay(arguments: list[str]) -> int | None:
    """Print the stored answer and return its exit code, or return None if the build has to look for itself."""
    stamp = _stamp_path(arguments)
    if stamp is None:
        return None
    try:
        with open(stamp, "rb") as stream:
            question, code, output, signatures, *paths = os.fsdecode(stream.read()).split("\0")
        if question != _question(arguments, stamp) or not paths or signatures != _signatures(paths):
            return None
        exit_code = int(code)
        sys.stdout.write(output)
    except (OSError, ValueError):
        return None
    return exit_code


def is_for(arguments: list[str]) -> bool:
    stamp = _stamp_path(arguments)
    return stamp is not None and os.path.isdir(os.path.dirname(stamp))


def record(arguments: list[str], files: "Unchanged", output: str, code: int) -> None:
    """Store an answer, unless somebody else changed what it rests on while, or just before, the build looked."""
    stamp, paths = _stamp_path(arguments), files.for_later()
    if stamp is None or paths is None:
        return
    signatures = ",".join(" ".join(map(str, signature)) if signature else "-" for signature in paths.values())
    try:
        with open(f"{stamp}.tmp", "wb") as stream:
            stream.write(os.fsencode("\0".join([_question(arguments, stamp), str(code), output, signatures, *paths])))
        os.replace(f"{stamp}.tmp", stamp)
    except (OSError, ValueError):
        return
