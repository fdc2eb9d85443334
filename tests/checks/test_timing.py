"""Typed facts in a text, and whether the text is true on the day that it goes out."""

import pytest

from embercore_build.campaign.brief import read_brief
from embercore_build.campaign.facts.moments import read_moment
from embercore_build.checks.facts import to_placeholders
from tests.support.checking import codes, places

TEXT = """\
---
facts:
  launch: {date: 2027-03-09 09:00 Europe/London}
  offer_ends: {date: launch + 14d, deadline: true}
  signup: {date: 2027-04-02, deadline: true}
  team: {price: 29 USD}
---
"""
BRIEF = read_brief(TEXT)[0]


def sent(when, locale=None):
    typed = BRIEF.typed
    timing = {"send": read_moment(when, typed.dates), "dates": typed.dates, "deadlines": typed.deadlines}
    return {"facts": BRIEF.facts_for(locale), **timing}


@pytest.mark.parametrize(
    ("locale", "written", "kept"),
    [
        ("en", "Out March 9, 2027 for $29.", "Out ${launch} for ${team}."),
        (
            "en",
            "Until Tuesday, March 23 at 9:00 AM GMT.",
            "Until ${offer_ends.weekday}, ${offer_ends.day} at ${offer_ends.time}.",
        ),
        ("en", "On March 9th, or 23 March 2027.", "On ${launch.day}, or ${offer_ends}."),
        ("en", "On ${launch_weekday}.", "On ${launch.weekday}."),
        ("en", "Tips every Tuesday. March 7-9. 9 March 2026.", "Tips every Tuesday. March 7-9. 9 March 2026."),
        ("de", "Am Dienstag, den 9. März für 29 $.", "Am ${launch.weekday}, den ${launch.day} für ${team}."),
        ("de", "Jeden Freitag.", "Jeden Freitag."),
        ("ja", "2027年3月9日（火曜日）", "${launch}（${launch.weekday}）"),
    ],
)
def test_a_typed_value_becomes_its_placeholder(locale, written, kept):
    assert to_placeholders(written, BRIEF.facts_for(locale)) == kept


@pytest.mark.parametrize(
    ("written", "code"),
    [
        *((day, "former-fact") for day in ("March 9, 2027", "March 9", "9th March", "2027-03-09", "9. März")),
        ("Tuesday, ${launch.day}", "former-fact"),
        ("Tuesday", "possible-former-fact"),
        ("29 dollars", "former-fact"),
    ],
)
def test_a_former_value_is_caught_once_in_any_form(written, code):
    now = read_brief(TEXT.replace("03-09", "03-18").replace("29 USD", "34 USD"))[0].facts_for(None)
    former = {name: (value,) for name, value in BRIEF.facts_for(None).items() if name != "offer_ends.weekday"}

    found = codes(f"It is {written} now.", facts=now, former_facts=former)

    assert [each for each in found if not each.startswith(("unsourced", "wrong-weekday"))] == [code]


@pytest.mark.parametrize("locale", ["en", "de", "fr", "fi", "ja", "ko", "ar"])
def test_every_form_of_a_typed_fact_is_its_own_source(locale):
    text = (
        "On ${launch.weekday}, ${launch.day} at ${launch.time}, for ${team}. Until ${offer_ends} (${offer_ends.iso})."
    )

    assert codes(text, locale=locale, **sent("launch", locale)) == []


@pytest.mark.parametrize(
    ("text", "when", "is_late"),
    [
        ("${offer_ends}", "offer_ends", False),
        ("${offer_ends}", "2027-03-23", False),
        ("${offer_ends}", "offer_ends + 1h", True),
        ("${offer_ends}", "2027-03-23 09:30 Europe/Berlin", False),
        ("${offer_ends.weekday}, ${offer_ends.day}", "offer_ends + 1d", True),
        ("March 23rd", "offer_ends + 1d", True),
        ("${launch} and `${offer_ends}`", "offer_ends + 1d", False),
        ("${signup}", "signup 23:00", False),
        ("${signup}", "signup + 1d", True),
    ],
)
def test_a_deadline_must_not_have_passed(text, when, is_late):
    assert places(f"Hello.\n\nUntil {text}.", **sent(when)) == [("after-deadline", 3)] * is_late


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("It opens tomorrow.", 1),
        ("Morgen geht es los.", 1),
        ("C'est demain.", 1),
        ("明日公開します。", 1),
        ("It opens the day after tomorrow.", 2),
        ("It opens in 3 days.", 3),
        ("Only three days left.", 3),
        ("Noch 3 Tage.", 3),
        ("Dans quatre jours.", 4),
        ("It opens next week.", 7),
        ("Nächste Woche geht es los.", 4),
        ("In two weeks.", 14),
    ],
)
def test_a_countdown_must_fit_a_dated_fact(text, right):
    assert codes(text, **sent(f"launch - {right}d")) == []
    assert codes(text, **sent("launch - 30d")) == ["wrong-countdown"]


@pytest.mark.parametrize(
    "text", ["The tools of tomorrow.", "Guten Morgen!", "Por la mañana.", "Set up in a day.", "Free for 14 days."]
)
def test_these_count_down_to_nothing(text):
    assert codes(text, **sent("launch - 30d")) == []
