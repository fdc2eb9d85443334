"""From the files that a marketer has to an inbox and a site, through the real programs at both ends."""

import io

import docx

from tests.support.deliverables import png
from tests.support.mail import mailpit
from tests.support.office import built_by_hugo, excel, hugo_site, saved_by_libreoffice
from tests.support.project import BRAND, Project, step_of

PLAN = """\
name: kiln
steps:
  - {name: copy, agent: Apollo, type: email, for_each: prices.xlsx, checkpoint: true,
     prompt: "Offer ${plan} at ${cost}, with ${saving} off."}
  - {name: email, agent: Hephaestus, for_each: copy, template: promo.mjml}
  - {name: post, agent: Apollo, type: blog, context: prices.xlsx, checkpoint: true}
  - {name: blog, agent: Hephaestus, depends_on: [post], assets: [{path: assets/kiln.png, alt: A kiln}]}
"""
MJML = """\
<mjml><mj-head><mj-preview>{{ preheader }}</mj-preview></mj-head><mj-body><mj-section><mj-column>
  <mj-image src="assets/kiln.png" alt="A kiln" />
  <mj-text><h1>{{ headline }}</h1>{{ body }}</mj-text>
  <mj-button href="{{ cta_url }}">{{ cta_text }}</mj-button>
  <mj-text>{{ brand.address }} <a href="{{ unsubscribe_url }}">Unsubscribe</a></mj-text>
</mj-column></mj-section></mj-body></mjml>
"""


def word_brief():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Kiln", 1)
    paragraph = document.add_paragraph("Kiln keeps every version of a file. Sign up at https://kiln.example/start")
    document.add_comment(paragraph.runs, "Our margin is thin", author="Ann")
    document.save(file)
    return file.getvalue()


def written(seen):
    offer = seen.prompt.partition("Offer ")[2].partition(" off.")[0]
    if step_of(seen) == "post":
        return {"title": "Kiln is here", "description": "Every version, kept.", "body": "Team costs $1,299.00."}
    fields = {"subject": "Kiln is here", "preheader": "Keep it all", "headline": "Meet Kiln", "cta_text": "Sign up"}
    return fields | {"body": f"Hi *|FNAME|*, get {offer} off."}


def test_from_word_excel_and_mjml_to_an_inbox_and_a_site(project, server, tmp_path, monkeypatch):
    rows = [["Plan", "Cost", "Saving"], ["Pro", (433, '"$"#,##0.00'), (0.1, "0%")]]
    rows += [["Team", ("=B2*3", '"$"#,##0.00'), (0.2, "0%")]]
    [brief] = saved_by_libreoffice(tmp_path / "office", {"brief.docx": word_brief()}, "docx")
    [prices] = saved_by_libreoffice(tmp_path / "office", {"prices.xlsx": excel(rows)}, "xlsx")
    project.write("Launch brief.docx", brief)
    server.respond = written

    assert project.run("new", "kiln", "--from", "Launch brief.docx").code == 0
    kiln = Project(project.root / "kiln", server).start(PLAN, brief=None, brand=f"{BRAND}utm: {{source: launch}}\n")
    kiln.replace("brief.md", "# url:", "url:")
    for name, content in {"prices.xlsx": prices, "templates/promo.mjml": MJML, "assets/kiln.png": png(60, 20)}.items():
        kiln.write(name, content)
    site = hugo_site(tmp_path / "site")
    first = kiln.build()
    assert (first.code, kiln.run("export", "blog", "--to", str(site), "--site", "hugo").code) == (3, 3)
    assert all("keeps every version" in seen.system and "margin" not in str(seen.body) for seen in first.requests)
    assert any("| Team | $1,299.00 | 20% |" in seen.prompt for seen in first.requests)
    kiln.finish()

    with mailpit(tmp_path) as inbox:
        monkeypatch.setenv("EMBERCORE_SMTP_URL", inbox.url)
        assert kiln.run("send-test", "email/team", "--to", "ada@example.com").code == 0
        message = inbox.latest()
    assert (message["Subject"], [image["FileName"] for image in message["Inline"]]) == (
        "[Test] Kiln is here",
        ["kiln.png"],
    )
    for body in (message["HTML"], message["Text"]):
        assert "Hi Alex, get Team at $1,299.00, with 20% off." in body
        assert "https://kiln.example/start?utm_source=launch" in body

    assert kiln.run("export", "blog", "--to", str(site), "--site", "hugo").code == 0
    post = built_by_hugo(site) / "posts/kiln-is-here"
    assert all(words in (post / "index.html").read_text() for words in ("Team costs $1,299.00.", 'src="kiln.png"'))
    assert (post / "kiln.png").read_bytes() == png(60, 20)
