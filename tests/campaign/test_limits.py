"""Each limit refuses clearly. tests/benchmarks/limits.py measures what that costs."""

import pytest

from tests.benchmarks.limits import LARGE, REFUSED, write

# Every other case is "too-large".
CODES = {
    "YAML depth": "too-deep",
    "YAML depth, by aliases": "too-deep",
    "path": "unsafe-path",
    "fact": "bad-fact",
    "CSV cell": "bad-csv",
    "template output": "bad-template",
}


@pytest.mark.parametrize("case", REFUSED)
def test_input_past_a_limit_is_refused(project, case):
    write(project.root, REFUSED[case]())
    result = project.build()
    assert (result.code, result.called) == (1 if case in ("asset", "template output") else 2, [])
    findings = [*result.json["findings"], *(found for step in result.json["steps"] for found in step["findings"])]
    assert any(found["code"] == CODES.get(case, "too-large") and found["file"] for found in findings)


def test_a_plan_of_ten_thousand_steps_loads(folder):
    write(folder.root, LARGE["10,000 steps of nine keys"]())
    assert len(folder.load().steps) == 10_000
