"""Every page in Chromium: no sideways scroll, console error or outside request, and nothing serious from axe-core."""

import pytest

from embercore_build.campaign.brand.model import BrandKit
from embercore_build.values import replace
from tests.support.browser import opened
from tests.support.deliverables import ARABIC, BRAND, NEWSLETTER, build, everything, piece, write

PAGES = ["email.html", "newsletter.html", "landing.html", "blog.html", "social.html", "kit/index.html"]
WIDE_TABLE = "|" + "Spaltenkopf|" * 9 + "\n|" + "-|" * 9 + "\n|" + "1.299,00 €|" * 9
AWKWARD = {"headline": "Donaudampfschifffahrtsgesellschaft" * 3, "cta_text": "Jetzt unverbindlich ausprobieren " * 3}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    for made in everything(brand=replace(BRAND, primary_color="#FF6B35")).values():
        write(folder, made)
    return folder


def assert_sound(browser, path, *, audit):
    with opened(browser, path) as visit:
        for width, dark in ((1200, False), (375, True)):
            visit.show(width=width, dark=dark)
            assert visit.problems() == []
            assert not audit or visit.accessibility_violations() == []


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_sound_on_a_light_desktop_and_a_dark_phone(browser, out, page):
    assert_sound(browser, out / page, audit=True)


@pytest.mark.parametrize("type", ["newsletter-html", "landing-page", "blog-post"])
def test_long_words_wide_tables_and_right_to_left_text_stay_on_the_screen(browser, tmp_path, type):
    pieces = [piece(None, ARABIC), piece(None, f"{NEWSLETTER}\n{WIDE_TABLE}", "more")]
    made = build(type, *pieces, format="html", content=AWKWARD, locale="ar", brand=BrandKit(), config={"minify": True})
    assert_sound(browser, write(tmp_path, made), audit=False)
