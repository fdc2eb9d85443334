"""An agency with forty campaigns in one workspace."""

import re
import threading

import pytest

from tests.support.project import BRAND
from tests.support.stand_in import default_reply

PLAN = """\
steps:
  - {name: copy, agent: Apollo, type: email, model: fast}
  - {name: email, agent: Hephaestus, depends_on: copy}
"""


@pytest.fixture
def agency(project):
    project.write("embercore.yaml", "models: {fast: openai/gpt-6-luna}\n")
    project.write("brand.yaml", BRAND + "primary_color: '#113355'\n")

    def with_clients(count):
        for number in range(count):
            project.write(f"clients/c{number}/plan.yaml", PLAN)
            project.write(
                f"clients/c{number}/brief.md",
                f"---\nfacts: {{url: https://example.com}}\n---\nThe secret of client-{number}.\n",
            )
        return project

    return with_clients


def test_forty_campaigns_build_in_one_go_and_one_broken_stops_no_other(agency):
    project = agency(40)
    project.write("clients/c7/plan.yaml", "steps: [{name: a, agent: Zeus}]\n")
    project.write("clients/c3/brand.yaml", "primary_color: '#AA2200'\n")

    result = project.build()

    statuses = [campaign["status"] for campaign in result.json["campaigns"]]
    assert (result.code, statuses.count("completed"), len(result.requests)) == (1, 39, 39)
    assert "clients/c7/plan.yaml" in [found["file"] for found in result.json["findings"]]
    assert all(len(set(re.findall(r"client-\d+", seen.text))) == 1 for seen in result.requests)
    assert "#113355" in project.read("clients/c2/out/email.html").lower()
    assert "#aa2200" in project.read("clients/c3/out/email.html").lower()
    assert "1 Example Street" in project.read("clients/c3/out/email.html")
    assert (project.run("status").code, project.run("check").code) == (0, 2)
    assert len(project.run("history", "--json").json["totals"]) == 39


def test_campaigns_share_one_pool_of_jobs(agency):
    project, together = agency(4), threading.Barrier(4, timeout=60)

    def respond(seen):
        together.wait()
        return default_reply(seen)

    project.server.respond = respond

    assert project.build("-j", "4").code == 0


def test_the_workspaces_budget_is_a_hard_cap_on_all_campaigns_together(agency):
    project = agency(12)
    project.append("embercore.yaml", "budget: 0.01\nprices: {openai/gpt-6-luna: {input: 1, output: 1}}\n")

    result = project.build()

    assert (result.code, "budget-reached" in result.codes) == (1, True)
    assert 0 < result.json["calls"] < 12
    assert result.json["cost_usd"] <= 0.01


def test_a_model_with_no_known_price_is_refused_under_a_budget(agency):
    project = agency(1)
    project.write("embercore.yaml", "models: {fast: openai/house-model}\nbudget: 5\n")

    result = project.run("build")

    assert (result.code, result.requests) == (1, [])
    assert "prices" in result.text


def test_changing_what_a_shared_tier_stands_for_rewrites_nothing(agency):
    project = agency(2).finish()
    project.replace("embercore.yaml", "gpt-6-luna", "gpt-6-sol")

    assert project.build().requests == []


def test_remembered_feedback_stays_with_its_client_unless_it_is_shared(agency):
    project = agency(2).finish()
    remembered = project.run("reject", "copy", "-m", "Mind the rebrand", "--remember", "-C", "clients/c0")
    assert "Remembered in clients/c0/memory.md." in remembered.stdout
    project.run("reject", "copy", "-m", "No exclamation marks", "--remember", "--workspace", cwd="clients/c0")

    prompt = project.run("status", "--step", "copy", "--prompt", cwd="clients/c1").stdout

    assert ("No exclamation marks" in prompt, "Mind the rebrand" in prompt) == (True, False)
