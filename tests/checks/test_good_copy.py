"""Good copy in four languages raises no alarm, and is measured sensibly."""

import pytest

from embercore_build.checks.metadata import measure
from tests.support.checking import findings, standard

BRIEF = """Tally 2.0 ships on 15 March 2027 at https://example.com/tally. Teams pay €1,290 a year (¥198,000 in Japan),
with 20% off until March 31. Help: help@example.com. Mia Kern told us: "We closed the month in one afternoon."
"""
ENGLISH = """---
subject: "[New] Tally 2.0 closes your month for you"
preheader: 3 reasons to stop chasing receipts
cta_text: Start free
cta_url: ${url}
---

Hi {{ first_name|default:'there' }},

You know the feeling. It's 11 p.m., the books don't add up, and you think "I'll fix it tomorrow".

On **March 15th**, that ends. Here's what you get:

1. **One inbox.** Snap a bill, and we file it.
2. **One click.** Press "Close the month" and go home.
3. **Real help,** 24/7, at help@example.com.

> "We closed the month in one afternoon."
> — Mia Kern

It's ${price} a year*, and 20% off until Mar. 31. [See how it works](${url}).

*Prices exclude VAT.
"""
GERMAN = """---
subject: Tally 2.0 ist da
cta_text: Kostenlos testen
---

Guten Tag *|FNAME|*,

am 15. März 2027 erscheint Tally 2.0. Klicken Sie auf „Monat abschließen“ – und fertig. Das spart Zeit, z. B. bei
Belegen, Mahnungen u. v. m. Schluss mit „Das mache ich morgen“.

Für Teams kostet Tally 1.290,00 € im Jahr. Bis zum 31.03.2027 sparen Sie 20 %. Mehr auf example.com/tally.
"""
FRENCH = """---
subject: "Tally 2.0 : votre clôture en un clic"
cta_text: Essayer
---

Bonjour {{ contact.FIRSTNAME }},

Le 15 mars, Tally 2.0 arrive. Cliquez sur « Clôturer le mois », et c’est fait ! Fini les « je verrai ça demain ».
Il y a 3 bonnes raisons de l’essayer, 7 j/7.

Comptez 1\u202f290\u00a0€ par an, avec 20\u00a0% de remise jusqu’au 31 mars 2027 : [découvrez Tally](${url}).
"""
JAPANESE = """---
subject: 【新登場】Tally 2.0で月次決算をもっと簡単に
cta_text: 無料で試す
---

{{ first_name }}様

2027年3月15日、Tally 2.0を公開します。「月次を締める」ボタンを押すだけで、作業は完了です。
「領収書がどこにあるのか分からない」といったお悩みはありませんか？

【価格】年額19万8,000円（3月31日まで20％オフ）
詳しくはhttps://example.com/tallyをご覧ください。
"""
FACTS = {"price": "€1,290", "url": "https://example.com/tally"}


@pytest.mark.parametrize("text", [ENGLISH, GERMAN, FRENCH, JAPANESE], ids=["en", "de", "fr", "ja"])
def test_a_good_email_has_no_findings(text):
    rules = {"banned": ("synergy", "art"), "spellings": {"Tally": (), "email": ("e-mail",)}}
    assert not findings(
        text, type="email", facts=FACTS, sources=(BRIEF,), keywords=("Tally",), min_words=30, max_words=120, **rules
    )


def test_reading_level_follows_the_language():
    levels = [measure(text, standard(type="email")).reading_level for text in (ENGLISH, GERMAN, FRENCH, JAPANESE)]
    assert levels == ["easy", "easy", "easy", None]
    assert measure(ENGLISH, standard(locale="fi-FI")).reading_level is None
    assert measure("Zamknij miesiąc jednym kliknięciem.", standard()).reading_level is None


def test_dense_prose_is_advanced():
    text = "Our organisation facilitates the comprehensive modernisation of international accounting infrastructure."
    assert measure(text, standard()).reading_level == "advanced"


def test_the_keyword_score_is_the_share_that_appears():
    measured = measure("Tally closes the books. `payroll`", standard(keywords=("tally", "payroll")))
    assert (measured.word_count, measured.seo_score) == (4, 50)
    assert measured.suggestions == ('Work in the keyword "payroll".',)


@pytest.mark.parametrize(
    ("text", "tone"),
    [
        ("Tally reconciles your accounts and prepares the monthly report.", "professional"),
        ("Hey folks, we're back and it's good stuff.", "casual"),
        ("Psst! Ta-da, a shiny new thing 🎉", "playful"),
        ("Last chance: the offer ends tonight.", "urgent"),
        ("Imagine the future you could build. Dare to dream.", "inspirational"),
    ],
)
def test_tone_is_detected_and_not_echoed(text, tone):
    assert measure(text, standard(), tone="urgent").tone == tone


def test_a_tone_that_was_asked_for_and_is_absent_gets_a_suggestion():
    measured = measure("We prepare the report for your accountant.", standard(), tone="playful")
    assert measured.suggestions == ("The text reads as professional, and playful was asked for.",)
