"""`claims: local` shows an entailment model only what a sentence claims, beside the sources nearest to it."""

import sys

from embercore_build.agents.write.entailment_judge import judge
from embercore_build.checks.claims.model import Source
from embercore_build.checks.claims.quoting import Quotable
from embercore_build.checks.claims.statements import statements_in
from embercore_build.checks.standard import Standard
from embercore_build.llm.local.entailment import Entailment

FILLER = " ".join(f"Our founder told story number {number} at the fair." for number in range(200))
BRIEF = f"# Kiln\n\nKiln is a backup app.\n\n{FILLER}\n\nA deleted file can be **restored** for a year.\n"
PLAN = "claims: local\nsteps:\n  - {name: post, agent: Apollo, manual: true}\n"


def knows_of_restoring(pairs):
    return [float("restore" in premise and "restore" in hypothesis.lower()) for premise, hypothesis in pairs]


def test_only_claims_are_weighed_and_without_their_praise():
    asked = []

    def weigh(pairs):
        asked.extend(pairs)
        return knows_of_restoring(pairs)

    text = (
        "Hi Sam,\n\nLost a file? Discover the future of backup. Easily restore a deleted file, so you can relax. "
        "Kiln encrypts everything.\n\nGet started today!"
    )
    statements = list(statements_in(text, Standard()))
    found = {each.text: quotes for each, quotes in judge(weigh, statements, Quotable([Source(BRIEF)], {}))}
    assert [hypothesis for _, hypothesis in asked] == ["Restore a deleted file.", "Kiln encrypts everything."]
    assert max(len(premise.split()) for premise, _ in asked) < 130
    assert list(found.values()) == [None] * 4 + [["A deleted file can be restored for a year."], []]


def test_a_build_keeps_its_verdicts_and_calls_nothing(project, monkeypatch):
    monkeypatch.setattr(Entailment, "weigh", lambda _, pairs: knows_of_restoring(pairs))
    project.start(PLAN, BRIEF).write("drafts/post.md", "Restore a deleted file. Kiln encrypts everything.\n")
    built = project.build()
    assert (built.codes, built.requests) == (["unsupported-claim"], [])
    monkeypatch.delattr(Entailment, "weigh")
    assert project.clone().build().codes == ["unsupported-claim"]


def test_without_the_extra_or_in_another_language_it_says_what_to_do(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    project.start(PLAN, BRIEF).write("drafts/post.md", "Kiln encrypts everything.\n")
    (found,) = project.build().json["findings"]
    assert found["code"] == "claims-unchecked"
    assert 'pip install "embercore-build[claims]"' in found["message"]
    project.replace("plan.yaml", "manual: true", "manual: true, locale: de")
    assert "reads only English" in project.build().json["findings"][0]["message"]
