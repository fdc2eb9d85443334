"""Sections are copy: a model writes those that the plan names, and invents no figure and no testimonial."""

import pytest

from embercore_build.agents.requests import Revision, WritingRequest
from embercore_build.agents.write.apollo import write_draft
from embercore_build.campaign.brand.model import BrandRules
from embercore_build.campaign.draft import parse_draft
from embercore_build.checks.run import check_draft
from embercore_build.checks.standard import Standard
from tests.support.scripted import Scripted, marked_translation, sent_for_translation

BRIEF = """\
---
facts:
  price: $29
  url: https://example.com/start
---
Tally is bookkeeping for solo founders, out on 14 March. It costs ${price} a month, and 2,400 founders use it.
They close their books 60% faster. Mara Voss wrote: "I no longer dread the end of the month." See assets/inbox.png.
"""
PLAN = """\
steps:
  - name: copy
    agent: Apollo
    type: landing-page
    sections: [stats, features, testimonials, plans]
"""
PLAN_ITEM = {"name": "Solo", "price": "$29", "period": "a month", "points": ["Bank feeds"], "featured": True}
REPLY = {
    "headline": "Close the books in an hour",
    "body": "Bookkeeping eats the weekend.",
    "cta_text": "Start",
    "plans": [PLAN_ITEM | {"cta_text": "", "cta_url": "https://made-up.example/buy"}],
    "features": [
        {"heading": "One inbox", "text": "Receipts sort themselves.", "image": "assets/inbox.png", "alt": "The inbox"},
        {"heading": "No jargon", "text": "Plain words.", "image": "assets/made-up.png", "alt": "A thing"},
    ],
    "stats": [{"figure": "2400", "label": "founders"}, {"figure": "99%", "label": "uptime"}],
    "testimonials": [{"quote": "“I no longer dread the end of the month.”", "name": "Mara Voss", "role": "CEO"}],
}


def written(project, name="copy"):
    return parse_draft(project.read(f"drafts/{name}.md")).fields


def standard(*sections, type="landing-page", **others):
    return Standard(type=type, sections=sections, sources=(BRIEF,), facts={"price": "$29"}, **others)


def test_a_model_writes_the_sections_in_the_plans_order_and_only_what_the_sources_back(project):
    project.server.respond = lambda seen: REPLY
    result = project.start(PLAN, BRIEF).build()

    assert (result.code, result.called, result.codes) == (0, ["copy"], [])
    assert list(written(project).items())[2:] == [
        ("stats", [{"figure": "2400", "label": "founders"}]),
        ("features", [REPLY["features"][0], {"heading": "No jargon", "text": "Plain words."}]),
        ("testimonials", [{"quote": "I no longer dread the end of the month.", "name": "Mara Voss"}]),
        ("plans", [PLAN_ITEM | {"price": "${price}", "featured": "true"}]),
    ]


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("testimonials", {"quote": "It changed my life.", "name": "Mara Voss"}),
        ("testimonials", {"quote": "I no longer dread the end of the month.", "name": "Jane Doe"}),
        ("testimonials", {"quote": "[A customer's words]", "name": "[Name]"}),
        ("stats", {"figure": "60", "label": "countries"}),
        ("stats", {"figure": "14", "label": "awards"}),
        ("stats", {"figure": "29%", "label": "cheaper"}),
        ("stats", {"figure": "Millions", "label": "saved"}),
        ("plans", PLAN_ITEM | {"price": "$99"}),
        ("plans", PLAN_ITEM | {"price": ","}),
    ],
)
def test_an_invented_section_is_left_out_with_a_finding_and_no_further_call(name, item):
    asked = standard(name)
    text = write_draft(WritingRequest(name="copy", standard=asked), Scripted(REPLY | {name: [item]})).text

    assert name not in parse_draft(text).fields
    assert [(found.severity, found.code) for found in check_draft(text, asked)] == [("warning", "missing-section")]


def test_a_small_model_cannot_relabel_a_figure_or_pass_the_brief_off_as_praise():
    stats = [{"figure": "2,400", "label": "five-star reviews"}, {"figure": "60%", "label": "faster books"}]
    quotes = [{"quote": "Tally is bookkeeping for solo founders", "name": "Tally"}, *REPLY["testimonials"]]
    model = Scripted(REPLY | {"stats": stats, "testimonials": quotes}, is_small=True)
    text = write_draft(WritingRequest(name="copy", standard=standard("stats", "testimonials")), model).text
    fields = parse_draft(text).fields

    assert (fields["stats"], [item["name"] for item in fields["testimonials"]]) == (stats[1:], ["Mara Voss"])


def test_changing_the_sections_revises_the_draft(project):
    project.server.respond = lambda seen: REPLY
    project.start(PLAN + "    checkpoint: true\n", BRIEF).finish()
    project.replace("plan.yaml", "stats, features, testimonials, plans", "features, stats")

    assert project.build().called == ["copy"]
    assert list(written(project)) == ["headline", "cta_text", "features", "stats"]


def test_a_revision_keeps_the_picture_and_the_figure_that_a_person_added():
    mine = "features:\n  - {heading: Old, text: Words., image: assets/mine.png, alt: Mine}"
    revision = Revision(text=f"---\n{mine}\nstats: [{{figure: '7', label: towns}}]\n---\n\nHi.", feedback="Shorter")
    asked = standard("features", "stats", ignore=("unsourced-figure",))
    reply = REPLY | {"features": [{"heading": "New", "text": "Few."}], "stats": [{"figure": "7", "label": "towns"}]}
    text = write_draft(WritingRequest(name="copy", standard=asked, revision=revision), Scripted(reply)).text
    fields = parse_draft(text).fields

    assert fields["features"] == [{"heading": "New", "text": "Few.", "image": "assets/mine.png", "alt": "Mine"}]
    assert fields["stats"] == reply["stats"]


def test_a_translation_carries_the_words_of_sections_and_leaves_their_settings(project):
    project.server.respond = lambda seen: marked_translation(seen) if sent_for_translation(seen) else REPLY
    result = project.start(PLAN + "    translate: [de]\n", BRIEF).build()
    german = written(project, "copy/de")

    assert (result.code, result.codes) == (0, [])
    assert german["testimonials"][0]["quote"].endswith("(übersetzt)")
    assert [german["features"][0][key] for key in ("image", "alt")] == ["assets/inbox.png", "The inbox (übersetzt)"]
    assert (german["plans"][0]["featured"], german["plans"][0]["points"]) == ("true", ["Bank feeds (übersetzt)"])


@pytest.mark.parametrize(
    ("typed", "code", "words"),
    [
        ("features: [Fast, Cheap]", "bad-field", 'have "heading:" and "text:"'),
        ("features:\n  - {heading: Fast, txet: Very}", "bad-field", 'Did you mean "text"?'),
        ("stats:\n  - {figure: '60%'}", "bad-field", 'has no "label"'),
        ("plans:\n  - {name: A, price: Free, featured: maybe}", "bad-field", "featured: true"),
        ("stats:\n  - {figure: '7,000', label: shops}", "unsourced-figure", "7,000"),
        ("testimonials:\n  - {quote: Superb., name: Mara Voss}", "unsourced-testimonial", "Superb"),
        ("features:\n  - {heading: Synergy, text: Lots.}", "banned-phrase", "feature 1"),
    ],
)
def test_a_section_that_a_person_typed_is_checked_at_its_line(typed, code, words):
    asked = standard(typed.partition(":")[0], type="email", rules=BrandRules(banned=("synergy",)))
    (found,) = check_draft(f"---\nsubject: Hi\ncta_text: Go\n{typed}\n---\n\nHello.", asked)

    assert (found.severity, found.code, found.line) == ("error", code, 4 + typed.count("\n"))
    assert words in found.message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("stats,", "stat,", 'Did you mean "stats"?'), ("landing-page", "social", "email, landing-page, newsletter")],
)
def test_a_plan_that_asks_for_an_impossible_section_says_what_is_possible(project, old, new, words):
    result = project.start(PLAN.replace(old, new), BRIEF).run("check")

    assert result.code == 2 and "plan.yaml:5" in result.text and words in result.text


def test_a_bare_figure_with_a_separator_goes_to_the_translator(project):
    reply = REPLY | {"stats": [{"figure": "2,400", "label": "founders"}, {"figure": "60%", "label": "faster"}]}
    project.server.respond = lambda seen: marked_translation(seen) if sent_for_translation(seen) else reply
    project.start(PLAN + "    translate: [de]\n", BRIEF).build()

    assert [each["figure"] for each in written(project, "copy/de")["stats"]] == ["2,400 (übersetzt)", "60%"]
