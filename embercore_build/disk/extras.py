"""How to add an optional part to this installation."""

from __future__ import annotations

import shlex
import sys


def install_command(extra: str) -> str:
    # Only this environment's pip has embercore already. Any other would look for the name in an index, where it is not.
    return f'{shlex.quote(sys.executable)} -m pip install "embercore-build[{extra}]"'
