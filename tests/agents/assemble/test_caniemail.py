"""Holds the emails' CSS against caniemail.com's data (MIT, by Rémi Parmentier and contributors)."""

import json
import re
from pathlib import Path

import pytest
from lxml import html as lxml_html

from embercore_build.campaign.brand.model import THEMES
from embercore_build.campaign.plan.model import Asset
from tests.support.deliverables import NEWSLETTER, build, piece, text_of
from tests.support.sections import MAIL, in_theme

DATA = Path(__file__).resolve().parents[4] / "shared/data/caniemail/features.json"
CLIENTS = {
    "gmail": ("desktop-webmail", "ios", "android"),
    "outlook": ("windows", "macos", "outlook-com", "ios", "android"),
    "apple-mail": ("macos", "ios"),
}
# What a client may ignore, and what the reader gets then.
EXTRAS = {
    "border-radius": "square corners",
    "max-width": "Outlook has a table of fixed width instead",
    "max-height": "the preheader is hidden by display and mso-hide too",
    "overflow": "the same; a wide table widens the email",
    "word-break": "a very long word is not broken",
    "white-space": "a long line of code is not wrapped",
    "table-layout": "columns fit their content",
    "height": "images keep the size in their attributes",
}
FAMILIES = dict.fromkeys(("h1", "h2", "h3", "h4"), "h1-h6") | dict.fromkeys(("ul", "ol", "li"), "lists")
# Outlook for Mac drops the body's attributes, so the table inside it has its colour too.
MAY_BE_IGNORED = {"html-body"}
# caniemail tracks none of these: every client has colours and fonts, and the rest are for one client.
UNTRACKED = re.compile(r"color|font-family|mso-.*|-webkit-.*")


@pytest.fixture(scope="module")
def features():
    if not DATA.is_file():
        pytest.skip("shared/data/caniemail is absent")
    return json.loads(DATA.read_text(encoding="utf-8"))


@pytest.fixture(scope="module", params=THEMES)
def pages(request, tmp_path_factory):
    others = in_theme(request.param, tmp_path_factory.mktemp("campaign"))
    others["assets"] = (Asset(path="assets/hero.png", alt="A harbour"),)
    layout = "- text-1: lead\n- section-1: callout\n- section-2: card"
    made = [
        build("email-html", piece("email", MAIL + "\n---\n\n### More"), **others),
        build("newsletter-html", piece("newsletter", NEWSLETTER), layout=layout, **others),
    ]
    return [lxml_html.fromstring(text_of(each)) for each in made]


def unsupported_in(feature):
    latest = {
        f"{client} {platform}": list(feature["stats"][client][platform].values())[-1]
        for client, platforms in CLIENTS.items()
        for platform in platforms
        if platform in feature["stats"].get(client, {})
    }
    return [client for client, verdict in latest.items() if verdict.startswith("n")]


def test_the_layout_depends_on_no_property_that_gmail_outlook_or_apple_mail_lacks(features, pages):
    styles = ";".join(style for page in pages for style in page.xpath("//@style"))
    properties = {declaration.partition(":")[0].strip() for declaration in styles.split(";")} - {""}
    assert len(properties) > 15
    lacking = {}
    for name in properties:
        family = name if f"css-{name}" in features else name.partition("-")[0]
        if not UNTRACKED.fullmatch(name) and family not in EXTRAS:
            lacking[name] = unsupported_in(features[f"css-{family}"])
    assert {name: clients for name, clients in lacking.items() if clients} == {}
    assert not re.search(r"var\(|calc\(|rgba?\(|\drem|flex|grid", styles)


def test_style_elements_hold_only_media_queries_so_a_client_may_drop_them(pages):
    for page in pages:
        css = "".join(page.xpath("//style/text()"))
        assert len(css.encode()) < 16_000
        assert re.sub(r"@media[^{]+\{(?:[^{}]+\{[^{}]+\})+\s*\}", "", css).strip() == ""


def test_the_elements_and_attributes_of_the_layout_work_everywhere(features, pages):
    elements = [element for page in pages for element in page.body.iter("*")]
    used = {name for element in elements for name in (element.tag, *element.attrib)}
    tracked = {name for name in (f"html-{FAMILIES.get(name, name)}" for name in used) if name in features}
    assert {"html-table", "html-h1-h6", "html-img", "html-cellpadding"} <= tracked
    assert {name for name in tracked if unsupported_in(features[name])} <= MAY_BE_IGNORED
