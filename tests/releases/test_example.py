"""example-campaign/ builds as committed, with no key, and its pages hold up in a browser."""

import json
import shutil
from pathlib import Path

import pytest

from embercore_build.campaign.catalog.catalog import BUNDLED
from embercore_build.campaign.plan.reader import read_plan
from tests.support.browser import chromium, opened

EXAMPLE = Path(__file__).resolve().parents[2] / "example-campaign"
PAGES = ["index.html", "email.html", "newsletter.html", "blog.html", "landing.html", "kit/index.html"]


@pytest.fixture
def example(project, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "EMBERCORE_MODEL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("CI", "true")
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", ".embercore"))
    project.commit()
    return project


@pytest.mark.parametrize("flags", [["--frozen", "--strict"], []])
def test_it_builds_with_no_call_and_no_finding_and_leaves_the_checkout_clean(example, flags):
    result = example.build(*flags)

    assert (result.code, result.json["calls"], result.codes) == (0, 0, [])
    assert example.git("status", "--porcelain") == ""


def test_it_makes_all_six_types_from_records_of_the_embedded_model(example):
    plan, _ = read_plan(example.read("plan.yaml"))

    assert {step.type for step in plan.steps if step.agent == "Hephaestus"} == {*BUNDLED.deliverable_names} - {
        "press-release"
    }
    assert {json.loads(record)["written"]["model"] for record in example.snapshot("records").values()} == {"local"}


def test_another_process_builds_the_same_bytes(example, monkeypatch):
    example.build("--frozen")
    clone = example.clone()
    monkeypatch.setenv("PYTHONHASHSEED", "12345")

    assert clone.run_process("build", "--frozen").code == 0
    assert clone.snapshot("out") == example.snapshot("out")


def test_its_pages_fit_a_phone_and_a_desktop_and_are_accessible(example):
    example.build("--frozen")
    with chromium() as browser:
        for page in PAGES:
            with opened(browser, example.root / "out" / page) as visit:
                assert (page, visit.problems(), visit.accessibility_violations()) == (page, [], [])
                visit.show(width=375, dark=True)
                assert (page, visit.problems(), visit.accessibility_violations()) == (page, [], [])
