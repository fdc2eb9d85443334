"""The entry point. A build with nothing to do ends here, before any library is imported."""

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # In such a locale Python cannot name a file with an accent, and only a new start changes that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])

    from embercore_build.cli import shortcut

    code = shortcut.replay(sys.argv[1:])
    if code is None:
        # Most of a short build is imports, which make many objects and no garbage. Looking for some, then
        # and again at exit, is wasted time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        from embercore_build.cli.main import run

        code = run(sys.argv[1:])
        gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
