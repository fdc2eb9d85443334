"""The entry point. A build with nothing to do ends here, before any library is imported."""

import sys


def main() -> None:
    from embercore_build.cli import shortcut

    code = shortcut.replay(sys.argv[1:])
    if code is None:
        from embercore_build.cli.main import run

        code = run(sys.argv[1:])
    sys.exit(code)


if __name__ == "__main__":
    main()
