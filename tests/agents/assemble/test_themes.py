"""Every theme lays out every section, keeps a logo visible and in proportion, and is sound in a browser."""

import re

import pytest
from lxml import html as lxml_html

from embercore_build.campaign.brand.model import THEMES
from embercore_build.values import replace
from tests.support.browser import opened
from tests.support.deliverables import BLOG, BRAND, NEWSLETTER, build, campaign_with, codes, piece, png, text_of, write
from tests.support.sections import MAIL, PAGE, in_theme, logo_png

PUBLISHED = {"asset_base_url": "https://tidewater.example/launch"}
# Each theme meets another kind of brand: a pale one, a dark one, and one that neither white nor black reads well on.
COLOURS = {"plain": "#FFE27A", "editorial": "#14123A", "bold": "#FF6B35"}
PIECES = {
    "landing-page": piece("landing-page", PAGE),
    "email-html": piece("email", MAIL),
    "newsletter-html": piece("newsletter", NEWSLETTER),
    "blog-post": piece("blog", BLOG),
}
# test_in_browser.py has the plain newsletter and post.
IN_BROWSER = [(theme, type) for theme in THEMES for type in list(PIECES)[: 2 if theme == "plain" else None]]
IN_ORDER = r"2,400.*knows when.*How it works.*Pick a tone.*Priya Example.*Pricing.*£24.*Try Studio.*Can I skip"
WHITE_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 45"><path fill="#FFF" d="M0 0h900v45z"/></svg>'


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize(("type", "paths"), [("landing-page", "a.html a.md a.txt"), ("email-html", "a.html a.txt")])
def test_every_format_has_every_section_in_order_with_no_finding(tmp_path, theme, type, paths):
    made = build(type, PIECES[type], outputs=tuple(paths.split()), **in_theme(theme, tmp_path, **PUBLISHED))

    assert made.findings == ()
    for path in paths.split():
        assert re.search(IN_ORDER, text_of(made, path).rpartition("</nav>")[2], re.DOTALL), path
    assert len(made.files["a.html"]) < 50_000


@pytest.mark.parametrize(("theme", "type"), IN_BROWSER)
def test_a_theme_is_sound_on_a_light_desktop_and_a_dark_phone(browser, tmp_path, theme, type):
    made = build(type, PIECES[type], format="html", **in_theme(theme, tmp_path, primary_color=COLOURS[theme]))
    with opened(browser, write(tmp_path / "out", made)) as visit:
        for width, dark in ((1200, False), (320, True)):
            visit.show(width=width, dark=dark)
            assert visit.problems() + visit.accessibility_violations() == []
            (logo,) = visit.page.locator("img[alt=Tidewater]:visible").all()
            box = logo.bounding_box()
            assert logo.get_attribute("src") == f"assets/{'on-dark' if dark else 'logo'}.png"
            assert box["width"] / box["height"] == pytest.approx(15, rel=0.03)


def test_a_template_that_knows_no_sections_shows_them_as_prose_or_is_warned(tmp_path):
    others = in_theme("plain", tmp_path)
    loop = "{% for block in blocks %}{{ block.heading }}{{ block.body }}{% endfor %}"
    campaign_with(tmp_path, {"templates/old.html": loop, "templates/bare.html": "{{ body }}"})
    old, bare = (build(None, PIECES["landing-page"], template=name, **others) for name in ("old.html", "bare.html"))

    assert "<h3>2. Pick a tone</h3>" in text_of(old)
    assert [found for found in bare.findings if '"plans"' in found.message]


def test_a_sections_words_stay_text_and_its_links_stay_safe():
    plans = "plans:\n  - {name: <i>A</i>, price: '\"><b>', cta_text: Go, cta_url: 'javascript:evil()', points: <u>}"
    for type in ("landing-page", "email-html"):
        made = build(type, piece(None, f"---\nheadline: Hi\n{plans}\n---\n\nHello."))

        assert "unsafe-link" in codes(made) and "evil" not in text_of(made)
        assert lxml_html.fromstring(text_of(made)).xpath("//i|//b|//u") == []


@pytest.mark.parametrize("type", ["landing-page", "email-html"])
@pytest.mark.parametrize(
    ("name", "data", "plates"),
    [
        ("logo.png", logo_png(90, 30, "white"), ["#16181d", ""]),
        ("logo.svg", WHITE_SVG, ["#16181d", ""]),
        ("logo.png", logo_png(90, 30, "#102030"), ["", "#ffffff"]),
        ("logo.png", logo_png(90, 30, "#e0532a"), [""]),
        ("logo.png", png(90, 30, (255, 255, 255)), [""]),
    ],
    ids=["white", "white svg", "dark", "orange", "opaque"],
)
def test_a_logo_gets_a_plate_only_where_it_would_vanish(tmp_path, type, name, data, plates):
    sources = campaign_with(tmp_path, {name: data})
    made = build(type, piece(None, "# Hi\n\nHello."), brand=replace(BRAND, logo_url=name), sources=sources)
    styles = lxml_html.fromstring(text_of(made)).xpath("//img/@style")

    assert ["".join(re.findall(r"background[\w-]*: ?(#\w+)", style)) for style in styles] == plates


def test_a_buttons_text_colour_is_the_brands_with_a_warning_if_it_is_unreadable():
    def made(colour):
        brand = replace(BRAND, primary_color="#FF6B35", button_text_color=colour, heading_font_family="Fraunces")
        return build("landing-page", piece(None, "# Hi"), brand=brand)

    assert codes(made("#220000")) == [] and codes(made("#fff")) == ["unreadable-button"]
    assert "--on-button: #ffffff" in text_of(made("#fff")) and "--heading-font: Fraunces," in text_of(made("#fff"))


def test_a_new_look_costs_no_call_and_reopens_no_approval(project):
    project.start().finish()
    before = project.read("out/email.html")
    project.append("brand.yaml", "theme: Editorial\ntypography: smart\nheading_font_family: Lora\n")
    result = project.build()

    assert (result.code, result.called) == (0, [])
    assert "Lora" in project.read("out/email.html") and "Lora" not in before
