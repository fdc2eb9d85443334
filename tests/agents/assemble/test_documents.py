"""Pages, posts and joins: what goes in comes out, as text, and nothing is dropped in silence."""

import datetime
import subprocess
import sys

import pytest
import yaml
from lxml import html as lxml_html
from markdown_it import MarkdownIt

from embercore_build.campaign.catalog.catalog import BUNDLED
from embercore_build.campaign.catalog.deliverables import WARNING_CODES, infer_type, resolve_outputs
from embercore_build.campaign.plan.model import Asset
from embercore_build.errors import StepError
from embercore_build.values import replace
from tests.support.deliverables import (
    AD,
    BLOG,
    BRAND,
    EMAIL,
    LANDING,
    THREAD,
    build,
    campaign_with,
    codes,
    email,
    piece,
    png,
    text_of,
)

DOCUMENT_TYPES = ["email-html", "newsletter-html", "landing-page", "blog-post"]
HARMFUL = """<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) [b](JaVa&#x53;cript:x)

<div onclick="alert(1)">
raw
</div>

[c][ref] ![d](data:text/html,x) <file:///etc/passwd> [e](<java\tscript:x>) [f](javascript&amp;colon;x)

[ref]: vbscript:x
"""


def assert_harmless(html):
    page = lxml_html.fromstring(html)
    assert not page.xpath("//script | //iframe | //form | //body//style | //@*[starts-with(name(), 'on')]")
    addresses = page.xpath("//a/@href | //img/@src")
    assert not [url for url in addresses if ":" in url and not url.startswith(("https:", "{{"))]


def test_a_landing_page_has_its_title_description_and_open_graph_tags():
    made = build("landing-page", piece("landing-page", LANDING), content={"page_url": "https://tidewater.example/r"})
    page = lxml_html.fromstring(text_of(made))
    meta = {tag.get("property") or tag.get("name"): tag.get("content") for tag in page.xpath("//meta")}
    assert page.findtext(".//title") == meta["og:title"] == "Tidewater reminders"
    assert meta["description"] == meta["og:description"] == "Invoices that follow up by themselves, in your own words."
    assert meta["og:url"] == "https://tidewater.example/r"
    assert page.xpath("//h1/text()") == ["Invoices that chase themselves"]
    assert len(page.xpath("//details")) == len(page.xpath("//*[@class='card']")) == 3
    assert codes(made) == []


def test_minifying_a_page_keeps_its_words():
    def words(config):
        html = text_of(build("landing-page", piece("landing-page", LANDING), config=config))
        return len(html), "".join(lxml_html.fromstring(html).body.text_content().split())

    assert words({"minify": True})[0] < words({})[0]
    assert words({"minify": True})[1] == words({})[1]


def test_a_page_shows_the_companys_name_rather_than_fetch_its_logo():
    brand = replace(BRAND, logo_url="https://cdn.example/logo.png")
    assert "cdn.example" not in text_of(build("landing-page", piece("landing-page", LANDING), brand=brand))
    assert 'src="https://cdn.example/logo.png" alt="Tidewater"' in text_of(email("Hi", brand=brand))
    assert codes(build("landing-page", piece(None, "![A](https://cdn.example/a.png)"))) == ["remote-image"]


def test_a_blog_post_is_the_body_as_typed_under_front_matter():
    made = build("blog-post", piece("blog", BLOG), content={"date": "2027-03-09", "tags": "money, no"})
    _, front, body = text_of(made, "out.md").split("---\n", 2)
    assert body == BLOG.split("---\n", 2)[2]
    fields = yaml.safe_load(front)
    assert fields["title"] == "Late payment: what we learned from asking nicely"
    assert (fields["date"], fields["tags"], fields["draft"]) == (datetime.date(2027, 3, 9), ["money", "no"], False)
    assert codes(made) == []


def test_a_date_that_site_generators_cannot_read_is_refused():
    with pytest.raises(StepError, match="2027-03-09"):
        build("blog-post", piece("blog", BLOG), content={"date": "March 9"})


@pytest.mark.parametrize("format", ["html", "markdown", "plaintext", "json"])
@pytest.mark.parametrize("type", [*DOCUMENT_TYPES, "social-pack", None])
def test_every_type_takes_free_markdown_in_every_format(type, format):
    made = build(type, piece(None, "# Big news\n\nWe **moved**.\n\n## Where\n\n- Bristol"), format=format)
    assert all(word in text_of(made) for word in ("Big news", "moved", "Where", "Bristol"))
    assert codes(made) == []


@pytest.mark.parametrize("type", [*DOCUMENT_TYPES, "social-pack"])
@pytest.mark.parametrize("copy_type", ["email", "ad", "social", "headline", "landing-page"])
def test_fields_of_the_wrong_kind_are_coped_with(type, copy_type):
    fields = "subject: [a, b]\nheadline: {a: b}\ncta_url: []\nvariants: text\nheadlines: one\npaths: {a: [b]}\n"
    for questions in ("Why?", "[Why?]", "{Why: Because}", "[{answer: Because}]", "[{question: [a], answer: {b: c}}]"):
        made = build(type, piece(copy_type, f"---\n{fields}questions: {questions}\n---\nStill here."))
        assert "Still here." in text_of(made)
        assert set(codes(made)) <= WARNING_CODES.keys()


@pytest.mark.parametrize("type", DOCUMENT_TYPES)
def test_html_and_scripts_in_markdown_stay_text(type):
    fields = {"headline": "<script>x</script>", "cta_text": "](javascript:x) <b onclick=x>", "cta_url": "javascript:x"}
    made = build(type, piece(None, HARMFUL), content=fields, outputs=("a.html", "a.md"))
    assert_harmless(text_of(made, "a.html"))
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in text_of(made, "a.html")
    trusting = MarkdownIt()
    trusting.validateLink = lambda url: True
    assert_harmless(trusting.render(text_of(made, "a.md").split("---\n", 2)[2]))
    assert "unsafe-link" in codes(made)


def planned_outputs(slug, type, *more):
    return tuple(output.path for output in resolve_outputs(slug, BUNDLED.deliverable(type), *more))


def test_html_copy_keeps_only_what_is_allowed():
    body = (
        '<div><h2 onclick="x">News</h2><p style="color:red">Hi <b>you</b> <a href="{{ u|default:"x" }}">go</a>'
        '<script>alert(1)</script><style>p{}</style><a href=" javascript:x">no</a></div></td></table><form>Loose'
    )
    made = build("email-html", piece("email", body, format="html"), content={"subject": "Hi"}, config={"inline": False})
    html = text_of(made)
    assert_harmless(html)
    assert "<h2>News</h2>" in html and "<strong>you</strong>" in html and "<p>Loose" in html
    assert '{{ u|default:"x" }}' in html and "alert" not in html
    assert codes(made) == ["removed-html", "unsafe-link"]


def test_plain_copy_is_not_read_as_markdown():
    made = build("blog-post", piece("blog", "# 1 *of* <b>\n2. two", format="plain"), outputs=("a.html", "a.md"))
    assert "<p># 1 *of* &lt;b&gt;<br>2. two</p>" in text_of(made)
    rendered = MarkdownIt().render(text_of(made, "a.md").split("---\n", 2)[2])
    assert rendered == "<p># 1 *of* &lt;b&gt;<br />\n2. two</p>\n"


def test_a_comment_in_a_draft_is_not_shown_to_customers():
    made = email("Hello. <!-- is this too blunt? -->\n\n`<!-- code -->`")
    assert "blunt" not in text_of(made) and "<!-- code -->" in text_of(made, "out.txt")


def test_strategy_notes_stay_out_when_there_is_copy():
    notes = piece(None, "Our rivals are weak.", "notes", agent="Athena")
    assert "rivals" not in text_of(build("email-html", notes, piece("email", EMAIL)))
    assert "rivals" in text_of(build("blog-post", notes))
    assert "rivals" in text_of(build(None, notes, piece("email", EMAIL)))


def test_further_pieces_become_sections_and_what_has_no_place_is_named():
    made = build("email-html", piece("email", EMAIL), piece("blog", BLOG, "post"), piece("social", THREAD, "thread"))
    assert "Late payment: what we learned from asking nicely\n---" in text_of(made, "out.txt")
    assert "Most late invoices are forgotten" in text_of(made)
    assert [(f.code, f.file, "variants" in f.message) for f in made.findings] == [
        ("unused-copy", "drafts/thread.md", True)
    ]


def test_a_list_of_headlines_gives_its_first():
    made = build("landing-page", piece("headline", "- **One**\n- Two", "heads"), piece(None, "Text."))
    assert "<h1>One</h1>" in text_of(made) and codes(made) == ["unused-copy"]


def test_content_overrides_the_copy_and_a_misspelt_key_is_named():
    made = build("email-html", piece("email", EMAIL), content={"headline": "Mine", "cta_ulr": "x", "address": "1 Quay"})
    assert ">Mine</h1>" in text_of(made) and "1 Quay" in text_of(made)
    assert [finding.message for finding in made.findings] == [
        'Nothing in this deliverable shows "cta_ulr" from content. Did you mean "cta_url"?'
    ]


def test_a_step_with_nothing_to_assemble_fails_clearly():
    for type in (*DOCUMENT_TYPES, "social-pack", "campaign-kit"):
        with pytest.raises(StepError, match="depends_on"):
            build(type)


def test_a_join_keeps_every_field_and_body():
    text = text_of(build(None, piece("email", EMAIL), piece("ad", AD, "ad"), piece("landing-page", LANDING, "page")))
    assert text.startswith("# Get paid without asking twice\n\n**Subject:** Your invoices now chase themselves\n")
    assert all(words in text for words in ("Hi *|FNAME|*,", "- Get Paid On Time", "**Can I skip a client?**"))
    assert text_of(build(None, piece(None, "Just <this>.\n"))) == "Just <this>.\n"


def test_a_join_imports_no_heavy_library():
    code = (
        "import sys; from tests.support.deliverables import build, piece; build(None, piece(None, 'Hi'));"
        "print({'jinja2', 'premailer', 'markdown_it'} & set(sys.modules))"
    )
    root = __file__.rpartition("tests")[0]
    assert subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True).stdout == "set()\n"


def test_images_are_copied_and_linked_from_an_instances_folder(tmp_path):
    sources = campaign_with(tmp_path, {"assets/a.png": png(4, 4), "art/logo.png": png(300, 100)})
    copy, brand = piece(None, "![A chart](../assets/a.png)"), replace(BRAND, logo_url="art/logo.png")
    made = build(
        "landing-page", copy, slug="page/de", sources=sources, brand=brand, assets=(Asset(path="assets/a.png"),)
    )
    assert list(made.files) == ["page/de.html", "assets/a.png", "assets/art/logo.png"]
    assert lxml_html.fromstring(text_of(made)).xpath("//img/@src") == ["../assets/art/logo.png", "../assets/a.png"]
    assert {"asset:assets/a.png", "asset:art/logo.png"} <= sources.used.keys()
    assert codes(made) == []


@pytest.mark.parametrize(
    ("path", "message"),
    [("gone.png", "not found"), ("lfs.png", "git lfs pull"), ("notes.md", "not a PNG"), ("../up.png", "outside")],
)
def test_an_image_that_is_missing_or_is_no_image_fails_the_step(tmp_path, path, message):
    sources = campaign_with(tmp_path, {"lfs.png": "version https://git-lfs.github.com/spec/v1", "notes.md": "Private"})
    with pytest.raises(StepError, match=message):
        email(f"![A]({path})", sources=sources)


@pytest.mark.parametrize(
    ("template", "dependencies", "type"),
    [
        ("social-thread", ["email"], "social-pack"),
        ("own.html", [None, "email", "headline"], "email-html"),
        (None, ["social", "ad"], "social-pack"),
        (None, ["landing-page"], "landing-page"),
        (None, ["landing-page", "email-html"], "campaign-kit"),
        (None, ["email", "blog"], None),
    ],
)
def test_the_type_comes_from_the_template_or_the_dependencies(template, dependencies, type):
    assert infer_type(BUNDLED, template, dependencies) == type


def test_outputs_are_known_before_rendering():
    assert planned_outputs("a", "email-html", None, None, ["m/x.html", "y.txt"]) == ("m/x.html", "y.txt", "m/x.eml")
    assert planned_outputs("a/b", "social-pack", None, None, []) == ("a/b.md", "a/b/")
    assert planned_outputs("a", "campaign-kit", None, None, ["press.zip"]) == ("press.zip", "press/")
    assert planned_outputs("a", None, "feed.xml.j2", None, []) == ("a.xml",)


@pytest.mark.parametrize(
    "step",
    [
        ("blog-post", None, None, ["a.eml"]),
        ("email-html", None, "html", ["a.md"]),
        ("email-html", "blog-standard", None, []),
        ("campaign-kit", None, "plaintext", []),
        (None, None, None, ["a.pdf"]),
    ],
)
def test_a_format_that_makes_no_sense_is_refused(step):
    with pytest.raises(ValueError, match=r"End it in|Remove"):
        planned_outputs("a", *step)


def test_a_file_in_assets_that_the_copy_links_to_is_copied(tmp_path):
    sources = campaign_with(tmp_path, {"assets/guide.pdf": b"%PDF", "brief.md": "Private"})
    copy = piece(None, "[Guide](../assets/guide.pdf) [a](brief.md) [b](assets/../brief.md)")
    made = build("blog-post", copy, slug="blog/de", sources=sources)
    assert list(made.files) == ["blog/de.md", "assets/guide.pdf"]
    assert "[Guide](../assets/guide.pdf)" in text_of(made)


@pytest.mark.parametrize("outputs", [("a.html", "a.md"), ("a.md", "a.html")])
def test_an_unsafe_link_leaves_markdown_whichever_output_is_made_first(outputs):
    made = build("blog-post", piece(None, "Go [here](javascript:x)."), outputs=outputs)
    assert text_of(made, "a.md").endswith("\nGo here.\n") and codes(made) == ["unsafe-link"]
