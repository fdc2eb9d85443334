"""Prices, percentages, dates, links and quotations need a source."""

import pytest

from tests.support.checking import codes, places


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        ("It costs €1,290.", "Nur 1.290,00 € im Jahr"),
        ("It costs €1,290.", "Seulement 1\u202f290 euros, ou EUR 1290, oder 1.290,- €"),
        ("$29/month", "29 dollars, USD 29, $29.00, US$29"),
        ("We raised $2.5M", "$2,500,000 or 2,5 Millionen Dollar or 2,5 millions de dollars"),
        ("¥12,000", "月額1万2000円、または１２，０００円、1.2万円"),
        ("$29 and 10 €", "For $29 100 people get it. Für 10 € 3 Monate."),
        ("Link to ./pricing.html and call +1 555 0100", "[Prices](./pricing.html) [Call](tel:+15550100)"),
        ("CHF 1'290.50", "1290,50 Franken"),
        ("Saves 10-20%", "10 percent, 20 %, 20 Prozent, ２０％"),
        ("Plans are $10–20", "$10 or $20"),
        ("Launch: 2027-03-15", "March 15th, 15. März 2027, le 15 mars, 3月15日, 15/03/2027, March 2027, 15.03.2027"),
        ("Runs March 3–5", "From March 3 to Mar. 5"),
        ("vom 3. bis 5. März", "3 March"),
        ("Ends 3/15", "March 15"),
        ("In 2027, on 1 May", "May 1, 2027 and le 1er mai"),
        ("See https://www.example.com/go/.", "[Go](http://example.com/go?utm_source=x#top), example.com"),
        ("Write to Help@example.com", "[Mail](mailto:help@example.com?subject=Hi) help@example.com"),
        ("詳細はhttps://example.jp/aをご覧ください", "こちら（https://example.jp/a）から"),
        ("Ann: It cut our close from five days to one, honestly.", "“It cut our close … to one,” says Ann."),
        ("Ann: it's the best\ntool we've used", '> "It’s the **best** tool\n> we\'ve used."\n> — Ann'),
    ],
)
def test_a_claim_is_sourced_however_it_is_written(source, copy):
    assert codes(copy, sources=(source,)) == []
    assert codes(copy) != []


@pytest.mark.parametrize(
    ("copy", "kind"),
    [
        ("Only $290", "price"),
        ("Only $29.50", "price"),
        ("Only €29", "price"),
        ("Worth $29k", "price"),
        ("月額2,980円です", "price"),
        ("Save 29%", "percentage"),
        ("Economisez 30 %", "percentage"),
        ("Ends March 29", "date"),
        ("Ends April 3rd", "date"),
        ("Ends March 3, 2024", "date"),
        ("Bis 4. März", "date"),
        ("4月1日まで", "date"),
        ("[Pricing](https://example.com/pricing)", "link"),
        ("[Pricing][p]\n\n[p]: https://example.com/pricing", "link"),
        ('<a href="https://example.org">Go</a>', "link"),
        ("Visit acme.com today", "link"),
        ("Write to sales@example.com", "link"),
        ('"It changed how we work," said Jane.', "quotation"),
        ('One customer told us: "best tool ever"', "quotation"),
        ("> It changed how we work.\n> — Jane Doe, CEO", "quotation"),
        ("“We will never go back to spreadsheets.”", "quotation"),
        ("„Wir sparen jede Woche Zeit“, sagt Anna.", "quotation"),
        ("« Nous gagnons du temps », explique Marie.", "quotation"),
        ("「作業時間が半分になりました」と田中さんは語ります。", "quotation"),
    ],
)
def test_an_invented_claim_is_a_warning(copy, kind):
    assert codes(copy, sources=("$29 and 20% off from March 3 at https://example.com/go",)) == [f"unsourced-{kind}"]


@pytest.mark.parametrize(
    "copy",
    [
        "3 reasons, 24/7 support, version 2.10.1, 10x faster, 50/50, at 10:30, in 2027",
        "These 3 may help. Step 2. May we march 5 miles? It began in March. 10 people came.",
        "Edit README.md or setup.py, with Node.js and ASP.NET, e.g. today.It works.",
        'Click "Export as PDF" and forget "final_v2". A 13" or 15" screen.',
        "Ever wondered “where on earth did I put that invoice?” Say goodbye to “I'll do it tomorrow”.",
        "Our guide “How to Close Your Books in a Day” is out.",
        "> **Tip:** press the button.",
        "`$99` and\n\n```\ncurl https://example.org 50%\n```\n<!-- $5 -->",
        "[Leave]({{ unsubscribe_url }}) [top](#top) ![logo](assets/logo.png) {% if x > 5 %}",
        "Wir haben 3 Europäer, 2 Center und 5 Maschinen.",
        "「設定」から「請求書を作成」を選びます。3か月、3つの理由、3元素。",
    ],
)
def test_ordinary_copy_makes_no_claim(copy):
    assert codes(copy) == []


def test_facts_inputs_constraints_and_brand_rules_are_sources():
    assert not codes(
        "$${price}, 20% off, get $5 back by June 1. See example.com/terms",
        facts={"price": "29"},
        inputs={"notes": "The discount is 20%."},
        cta_text="Get $5 back",
        keywords=("June 1",),
        required={"all": ("See example.com/terms",)},
    )


def test_a_link_built_on_a_fact_is_its_own_claim():
    assert codes("[a](${url}) [b](${url}/invented)", facts={"url": "https://example.com"}) == ["unsourced-link"]


def test_a_value_with_line_breaks_moves_no_line():
    assert places("${notes}\nOnly $5", inputs={"notes": "a\nb\nc"}) == [("unsourced-price", 2)]


def test_a_link_to_one_of_the_campaigns_assets_needs_no_source():
    assert codes("Read [the guide](assets/guide.pdf) and [the terms](../assets/terms.pdf).") == []
