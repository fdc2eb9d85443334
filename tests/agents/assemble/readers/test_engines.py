"""Our files, run through the programs that users hand them to, still say what was approved."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import liquid
import pytest
from lxml import html as lxml_html

from embercore_build.campaign.brand.model import THEMES
from embercore_build.report.pages.frames import make_inert
from embercore_build.values import replace
from tests.support.deliverables import ARABIC, BRAND, NEWSLETTER, build, codes, email, everything, piece, text_of, write
from tests.support.sections import PAGE, in_theme

ROOT = Path(__file__).parents[4]
DRAFT = """\
Liebe Kund*innen und Mitarbeiter*innen, 2*3*4 at @_kiln_

3. März: Köln
17. April: Bonn

Team plan*
+ 20 seats

>50% agree: A | B | C, ~5~ and R&D < 3

| Plan | Price |
|---|---|
| Solo | **$29** | ~~$49~~ |

[Webinar]: https://example.com/buy

* New customers only

Best wishes
--
The Kiln team"""
LINES = [
    "Liebe Kund*innen und Mitarbeiter*innen, 2*3*4 at @_kiln_",
    "3. März: Köln",
    "17. April: Bonn",
    "Team plan*",
    "+ 20 seats",
    ">50% agree: A | B | C, ~5~ and R&D < 3",
    *("Plan", "Price", "Solo", "$29", "$49"),
    "[Webinar]: https://example.com/buy",
    "* New customers only",
    "Best wishes",
    "--",
    "The Kiln team",
]


def program(path):
    if not (ROOT / ".tools" / path).exists():
        pytest.skip(f".tools/{path} is missing: .ci/run installs it")
    return ROOT / ".tools" / path


def lines_in(html):
    """A line ends only where a browser ends it."""
    body = lxml_html.tostring(lxml_html.fromstring(html).find(".//body"), encoding="unicode")
    broken = re.sub(r"<br>|</(?:p|td|th|h\d|li|div)>", "\n", " ".join(body.split()))
    return [line.strip() for line in lxml_html.fromstring(broken).text_content().split("\n") if line.strip()]


def assert_says(html, lines):
    found = lines_in(html)
    start = found.index(lines[0])
    assert found[start : start + len(lines)] == lines


def hugo(folder, made):
    layout = "<html><body>{{ .Content }}</body></html>"
    files = {"hugo.toml": 'disableKinds = ["home", "taxonomy", "term"]', "layouts/single.html": layout}
    for name, text in (files | {"content/post.md": text_of(made)}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    command = [program("hugo/bin/hugo"), "--panicOnWarning", "--buildFuture", "--cacheDir", folder / "cache"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return None if ran.returncode else (folder / "public/post/index.html").read_text(encoding="utf-8")


def test_hugo_shows_a_post_as_it_was_approved(tmp_path):
    assert_says(hugo(tmp_path, build("blog-post", piece("blog", DRAFT))), LINES)


def test_a_shortcode_that_fails_a_hugo_site_is_a_warning_whose_escape_works(tmp_path):
    typed = "Write this:\n\n```\n{{< kiln >}}\n```"
    made = build("blog-post", piece("blog", typed))
    assert hugo(tmp_path, made) is None
    assert [(f.code, f.line) for f in made.findings] == [("unfilled-tag", 4)]
    escape = re.search(r"write (.*), which", made.findings[0].message)[1]
    mended = build("blog-post", piece("blog", typed.replace("{{< kiln >}}", escape)))
    assert lines_in(hugo(tmp_path, mended))[-1] == "{{< kiln >}}" and codes(mended) == []


def test_a_senders_tag_in_a_post_is_a_warning_and_jekyll_is_told_to_leave_it():
    made = build("blog-post", piece("blog", "Hello {{ first_name }}.\n\n{% unsubscribe_link %}"))
    assert [(f.code, f.line) for f in made.findings] == [("unfilled-tag", 1), ("unfilled-tag", 3)]
    assert "render_with_liquid: false" in text_of(made)


@pytest.mark.parametrize("minify", [False, True])
@pytest.mark.parametrize("sender", ["kit", "buttondown", "brevo", "hubspot"])
def test_liquid_fills_in_an_email_and_changes_nothing_else(sender, minify):
    opening = "Hi {{ name | default: 'you' }},\n\n{% if vip %}Go to https://example.com/buy{% endif %}\n\n"
    made = email(opening + DRAFT, brand=replace(BRAND, sender=sender), config={"minify": minify})
    links = dict.fromkeys(("unsubscribe", "unsubscribe_url", "unsubscribe_link"), "https://example.com/leave")
    settings = {f"company_{key}": key for key in ("name", "street_address_1", "city", "state", "zip")}
    engine = liquid.Environment(undefined=liquid.StrictDefaultUndefined)
    for vip, offer in ((True, ["Go to https://example.com/buy"]), (False, [])):
        html, text = (
            engine.from_string(text_of(made, name)).render(vip=vip, site_settings=settings, **links)
            for name in ("out.html", "out.txt")
        )
        assert_says(html, ["Hi you,", *offer, *LINES])
        assert 'href="https://example.com/leave"' in html and "https://example.com/leave" in text
        assert ("Go to" in text) is vip and "{" not in text


# listmonk's own steps: it rewrites @TrackLink, and then runs the message through html/template with these functions.
LISTMONK = r"""
package main

import ("html/template"; "io"; "os"; "regexp"; "strings")

func main() {
	source, _ := io.ReadAll(os.Stdin)
	link := regexp.MustCompile(`(https?://[^\s"<>]*)@TrackLink`)
	tracked := link.ReplaceAllString(string(source), `{{ TrackLink "$1" }}`)
	functions := template.FuncMap{
		"Safe": func(html string) template.HTML { return template.HTML(html) },
		"TrackLink": func(url string) string { return strings.ReplaceAll(url, "&amp;", "&") + "#tracked" },
		"UnsubscribeURL": func() string { return "https://example.com/leave" },
	}
	data := map[string]any{"Subscriber": map[string]string{"FirstName": "Ada"}}
	if err := template.Must(template.New("").Funcs(functions).Parse(tracked)).Execute(os.Stdout, data); err != nil {
		panic(err)
	}
}
"""


@pytest.fixture(scope="module")
def listmonk(tmp_path_factory):
    go, folder = program("go/bin/go"), tmp_path_factory.mktemp("listmonk")
    (folder / "main.go").write_text(LISTMONK, encoding="utf-8")
    # Compiling Go's own library takes most of the time, so it is kept beside the compiler.
    offline = {"GOCACHE": str(go.parents[1] / "cache"), "CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
    subprocess.run([go, "build", "-o", "listmonk", "main.go"], cwd=folder, env=os.environ | offline, check=True)
    return lambda html: subprocess.run(folder / "listmonk", input=html.encode(), capture_output=True, check=True).stdout


@pytest.mark.parametrize("minify", [False, True])
def test_listmonk_keeps_the_words_the_tracked_link_and_outlooks_comments(listmonk, minify):
    brand = replace(BRAND, sender="listmonk", domains=("example.com",), utm={"source": "mail", "campaign": "a"})
    body = f"Hi {{{{ .Subscriber.FirstName }}}}, [buy](https://example.com/buy@TrackLink)\n\n{DRAFT}"
    made, other = (email(body, brand=each, config={"minify": minify}) for each in (brand, BRAND))

    html = listmonk(text_of(made)).decode()

    assert_says(html, ["Hi Ada, buy", *LINES])
    assert "https://example.com/buy?utm_source=mail&utm_campaign=a#tracked" in lxml_html.fromstring(html).xpath(
        "//@href"
    )
    comments = [re.findall(r"<!--\[if.*?-->", " ".join(text.split())) for text in (html, text_of(other))]
    assert comments[0] == comments[1] != []
    assert max(map(len, made.files["out.html"].splitlines())) <= 998
    assert "Safe" not in text_of(made, "out.eml") + make_inert(text_of(made), lambda _: None).html


def is_newer(error):
    """The validator knows no container queries, by which a preview is scaled."""
    page = Path(url2pathname(urlsplit(error["url"]).path)).read_text(encoding="utf-8")
    line = page.split("\n")[error["lastLine"] - 1]
    return error["message"].startswith("CSS") and re.search(r"container-type|\dcq[iw]", line)


def test_the_nu_validator_finds_no_error_in_any_page(project, tmp_path):
    jar = program("node_modules/vnu-jar/build/dist/vnu.jar")
    if not shutil.which("java"):
        pytest.skip("Java is not on PATH")
    ignored = shutil.ignore_patterns("out", ".embercore")
    shutil.copytree(ROOT / "tests/releases/format-1-example", project.root, dirs_exist_ok=True, ignore=ignored)
    assert not {"changed-copy", "ambiguous-markup", "unrendered-markup"} & set(project.build().codes)
    project.append("drafts/blog-copy.md", "\nOne more line.\n")
    project.build()
    project.run("review", "--html", "review.html")
    for made in everything().values():
        write(tmp_path / "all", made)
    for type in ("landing-page", "blog-post"):
        pieces = [piece(None, ARABIC), piece(None, f"{NEWSLETTER}\n{DRAFT}", "more")]
        write(tmp_path / type, build(type, *pieces, format="html", locale="ar", config={"minify": True}))
    for theme in THEMES:
        others = in_theme(theme, tmp_path / "sources")
        designed = everything(**others) | {"sections": build("landing-page", piece("landing-page", PAGE), **others)}
        for made in designed.values():
            write(tmp_path / theme, made)
    # Mail is for Outlook too, whose attributes no standard has.
    pages = [path for path in tmp_path.rglob("*.html") if path.stem not in ("email", "newsletter")]
    assert {"index.html", "review.html", "landing.html", "social.html"} <= {path.name for path in pages}

    command = [
        "java",
        "-Xss4m",
        "-XX:TieredStopAtLevel=1",
        "-jar",
        jar,
        "--errors-only",
        "--stdout",
        "--format",
        "json",
        *pages,
    ]
    messages = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)["messages"]

    errors = {f"{each['url'].rpartition('/')[2]}: {each['message']}" for each in messages if not is_newer(each)}
    assert not errors, "\n".join(sorted(errors))
