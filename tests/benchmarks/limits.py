"""What it costs to refuse input that is past a limit, and to read input that is awkward but allowed.

Each case is `embercore check` or `build` as a whole process. Run: python -m tests.benchmarks.limits [PART OF A NAME]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from embercore_build import limits
from tests.benchmarks.harness import environment
from tests.support.office import pdf, word
from tests.support.stand_in import StandIn

MOST_SECONDS, MOST_MEGABYTES = 2, 200
ONE_STEP = "steps:\n  - name: a\n    agent: Apollo\n"
LONG = limits.TEXT_FILE_BYTES - 1000


def numbers(count):
    return f"[{', '.join(map(str, range(count)))}]"


def matrix(name, count, more=""):
    return f"  - {{name: {name}, agent: Apollo, for_each: {{n: {numbers(count)}}}{more}}}\n"


def long_plan(count):
    step = (
        "  - name: step-{0}\n    agent: Apollo\n    type: email\n    tone: casual\n    audience: Solo founders\n"
        "    prompt: Announce feature {0} to people who have tried the product, and say what it saves them.\n"
        "    constraints: {{min_words: 80, max_words: 150}}\n    checkpoint: true\n    depends_on: [step-{1}]\n"
    )
    return "steps:\n  - {name: step-0, agent: Athena}\n" + "".join(step.format(n, n - 1) for n in range(1, count))


def alias_bomb():
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))
    return f"l0: &l0 [x]\n{levels}"


def alias_chain():
    return "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [*l{n - 1}]\n" for n in range(1, 700))


def as_context(name, content):
    return {"plan.yaml": f"{ONE_STEP}    context: {name}", name: content}


# By name: a function that gives the campaign's files. A number stands for a file of that many bytes.
REFUSED = {
    "file size": lambda: {"brief.md": "x" * (limits.TEXT_FILE_BYTES + 1)},
    "steps": lambda: {"plan.yaml": "steps:\n" + "".join(f"- {{name: s{n}, agent: Apollo}}\n" for n in range(20_001))},
    "steps, by for_each": lambda: {"plan.yaml": "steps:\n" + "".join(matrix(f"s{n}", 5000) for n in range(5))},
    "instances, matrix": lambda: {"plan.yaml": f"{ONE_STEP}    for_each: {{a: &n {numbers(999)}, b: *n, c: *n}}"},
    "instances, CSV": lambda: {"plan.yaml": f"{ONE_STEP}    for_each: a.csv", "a.csv": "x\n" * (LONG // 2)},
    "CSV cells": lambda: {"plan.yaml": f"{ONE_STEP}    for_each: a.csv", "a.csv": "x," * (LONG // 2)},
    "dependencies": lambda: {"plan.yaml": "steps:\n" + matrix("a", 5000) + matrix("b", 5000, ", depends_on: a")},
    "YAML values": lambda: {"plan.yaml": "- - - - x\n" * (LONG // 10)},
    "YAML depth": lambda: {"plan.yaml": "[" * LONG},
    "YAML depth, by aliases": lambda: {"brief.md": f"---\n{alias_chain()}---\n"},
    "YAML alias growth": lambda: {"plan.yaml": alias_bomb()},
    "filled text": lambda: {"plan.yaml": f"inputs: {{x: {'y' * 10_000}}}\n{ONE_STEP}    prompt: {'${x}' * 1000}"},
    "filled text, all steps": lambda: {
        "plan.yaml": "steps:\n" + matrix("a", 5000, f", prompt: '${{n}} {'word ' * 100_000}'")
    },
    "mistakes in a file": lambda: {"plan.yaml": ONE_STEP + "".join(f"    key{n}: x\n" for n in range(50_000))},
    "record": lambda: {"records/a.json": limits.RECORD_BYTES + 1},
    "path": lambda: {"plan.yaml": f"{ONE_STEP}    context: {'x' * LONG}"},
    "fact": lambda: {"brief.md": f"---\nfacts:\n  a: {'x' * LONG}\n---\n"},
    "CSV cell": lambda: {"plan.yaml": f"{ONE_STEP}    for_each: a.csv", "a.csv": f"a,b\nc,{'x' * LONG}"},
    "office file": lambda: as_context("a.pdf", limits.OFFICE_FILE_BYTES + 1),
    "office file, unpacked": lambda: as_context("a.docx", word(" " * limits.UNPACKED_BYTES)),
    "office file, Word's XML": lambda: as_context("a.docx", word(" " * limits.WORD_MARKUP_BYTES)),
    "office file, a PDF's commands": lambda: as_context("a.pdf", pdf(" " * limits.OFFICE_MARKUP_BYTES)),
    "office file, pages": lambda: as_context("a.pdf", pdf(*"a" * (limits.PDF_PAGES + 1))),
    "asset": lambda: {
        "plan.yaml": "steps: [{name: a, agent: Hephaestus, type: blog-post, content: {body: Hi}, assets: [a.png]}]",
        "a.png": limits.ASSET_BYTES + 1,
    },
    "template output": lambda: {
        "plan.yaml": "steps: [{name: a, agent: Hephaestus, template: a.html, content: {title: Hello}}]",
        "templates/a.html": "{% for a in range(9999) %}{% for b in range(9999) %}" + "x" * 99 + "{% endfor %}" * 2,
    },
}
# These show only when a step runs. The stand-in's every reply is over the limit.
_IN_A_BUILD = ("template output", "reply")
_REPLY = {"reply": dict}
_FILLERS = ("\n", " ", "-", "---\n", "${", "${a}", "`", "` ", "<!--", "<!---->", "# ", "\u00a0", '"', "a: ", "\\")
_PLACES = {
    "brief": lambda text: {"brief.md": f"{text}${{x}}"},
    "front matter": lambda text: {"brief.md": f"---\nfacts:\n  a: b{text}c\n---\n"},
    "prompt": lambda text: {"plan.yaml": f"{ONE_STEP}    prompt: b{text}c"},
    "path": lambda text: {"plan.yaml": f"{ONE_STEP}    context: b{text}c\n    outputs: b{text[:9999]}c"},
    "feedback": lambda text: {"checkpoints/a.yaml": f"status: pending\nfeedback: b{text}c"},
    "CSV": lambda text: {"plan.yaml": f"{ONE_STEP}    for_each: a.csv", "a.csv": f"a,b\nc,{text}"},
    "memory": lambda text: {"memory.md": f"1. {text}c"},
}
AWKWARD = {
    f"{place}, 2 MB of {filler!r}": lambda fill=fill, filler=filler: fill(filler * (2_000_000 // len(filler.encode())))
    for place, fill in _PLACES.items()
    for filler in _FILLERS
}
LARGE = {"10,000 steps of nine keys": lambda: {"plan.yaml": long_plan(10_000)}}

# The child reports its own peak, because the one that wait4 gives includes the memory of the process that forked it.
_CHILD = """
import atexit, re, runpy, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
runpy.run_module("embercore_build", run_name="__main__")
"""


def write(folder, files):
    for name, content in ({"plan.yaml": ONE_STEP} | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        with open(folder / name, "wb") as stream:
            if isinstance(content, int):
                stream.truncate(content)
            else:
                stream.write(content if isinstance(content, bytes) else content.encode())


def cost_of(files, command="check"):
    with tempfile.TemporaryDirectory() as folder, StandIn(lambda _: "a" * (limits.REPLY_CHARACTERS + 1)) as server:
        write(Path(folder), files)
        ours = environment(Path(folder), server)
        before = os.times()
        arguments = [sys.executable, "-c", _CHILD, command, "--json"]
        done = subprocess.run(arguments, cwd=folder, env=ours, capture_output=True, text=True, timeout=120)
        after = os.times()
    report = json.loads(done.stdout)
    return {
        "seconds": round(
            after.children_user + after.children_system - before.children_user - before.children_system, 2
        ),
        "megabytes": round(int(done.stderr.split()[-1]) * 1024 / 1e6),
        "exit": done.returncode,
        "codes": sorted({finding["code"] for finding in report["findings"]}),
    }


def measure(only="", cases=REFUSED | _REPLY | LARGE) -> dict:
    """CPU seconds, peak megabytes, exit code and finding codes, by case. Linux only."""
    chosen = {name: files for name, files in cases.items() if only in name}
    return {name: cost_of(files(), "build" if name in _IN_A_BUILD else "check") for name, files in chosen.items()}


def main():
    for name, files in (REFUSED | _REPLY | LARGE | AWKWARD).items():
        for cost in measure("".join(sys.argv[1:]), {name: files}).values():
            is_over = name not in LARGE and (cost["seconds"] > MOST_SECONDS or cost["megabytes"] > MOST_MEGABYTES)
            figures = f"{cost['seconds']:5.2f} s {cost['megabytes']:4} MB  exit {cost['exit']}"
            print(f"{name:36}{figures}  {' '.join(cost['codes'])}{'  OVER' if is_over else ''}", flush=True)


if __name__ == "__main__":
    main()
