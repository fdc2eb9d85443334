"""export copies what is approved and up to date, and keeps its hands off everything else."""

import pytest
import yaml

from embercore_build.disk import files
from tests.support.deliverables import png
from tests.support.office import built_by_hugo, hugo_site
from tests.support.project import BRAND

PLAN = """\
name: launch
steps:
  - {name: copy, agent: Apollo, type: blog, manual: true, checkpoint: true}
  - {name: blog, agent: Hephaestus, depends_on: [copy], content: {date: 2025-03-09}}
  - {name: page, agent: Hephaestus, type: landing-page, content: {headline: Hi},
     assets: [{path: assets/my hero.png, alt: A}]}
"""
DRAFT = """\
---
title: "Tally's here: only ${price}"
description: Books that keep themselves.
---

![A harbour](assets/my%20hero.png)

Read [the terms](assets/terms.pdf), and type `{{< note >}}` or `{% tag %}`.
"""
SLUG = "tallys-here-only-29"


@pytest.fixture
def launch(project):
    for name, content in {
        "drafts/copy.md": DRAFT,
        "assets/my hero.png": png(9, 9),
        "assets/terms.pdf": b"%PDF",
    }.items():
        project.write(name, content)
    return project.start(PLAN).finish()


def export(project, *arguments):
    return project.run("export", "--json", "--to", "../site", *arguments)


def test_deliverables_are_copied_with_their_images(launch):
    planned = export(launch, "blog", "page", "--dry-run")
    assert not launch.exists("../site")
    result = export(launch, "blog", "page")

    copied = launch.snapshot("../site")
    assert copied.pop(".embercore-export.json") and planned.step("blog") == result.step("blog")
    assert copied == {name: launch.snapshot("out")[name] for name in copied}
    assert sorted(copied) == ["assets/my hero.png", "assets/terms.pdf", "blog.md", "page.html"]
    assert {file["action"] for step in export(launch, "*").json["steps"] for file in step["files"]} == {"same"}


def test_nothing_of_a_step_that_waits_is_copied(launch):
    launch.append("drafts/copy.md", "\nNot approved.\n")
    launch.build("--auto-approve")
    result = export(launch, "blog", "page")

    assert (result.code, result.states) == (3, {"blog": "waiting", "page": "exported"})
    assert sorted(launch.snapshot("../site")) == [".embercore-export.json", "assets/my hero.png", "page.html"]


def test_a_step_that_a_model_must_write_again_is_refused(project):
    project.start().finish().append("brief.md", "It also files taxes.\n")
    result = export(project, "email")
    assert (result.code, result.codes, result.called, project.exists("../site")) == (1, ["not-built"], [], False)


def test_only_its_own_unedited_files_are_replaced(launch):
    launch.write("../site/blog.md", "Mine")
    assert (export(launch, "blog").code, launch.snapshot("../site")) == (1, {"blog.md": b"Mine"})
    assert export(launch, "blog", "--force").code == 0

    launch.write("../site/blog.md", launch.read("../site/blog.md").replace("\n", "\r\n").encode())
    launch.replace("brief.md", "$29", "$34")
    clone = launch.finish().clone()
    assert export(clone, "blog").code == 0 and "$34" in launch.read("../site/blog.md")

    launch.append("../site/blog.md", "An edit")
    result = export(launch, "blog")
    assert result.code == 1 and "was edited since" in result.text and "An edit" in launch.read("../site/blog.md")


def test_another_campaigns_file_stays(launch):
    export(launch, "blog")
    launch.replace("plan.yaml", "name: launch", "name: sequel")
    launch.append("drafts/copy.md", "\nPart two.\n")
    result = export(launch.finish(), "blog")
    assert result.code == 1 and "from another campaign" in result.text


def test_an_image_that_steps_share_can_change(launch):
    export(launch, "blog", "page")
    launch.write("assets/my hero.png", png(5, 5))
    assert [export(launch, name).code for name in ("page", "blog")] == [0, 0]
    assert launch.snapshot("../site")["assets/my hero.png"] == png(5, 5)


def test_a_link_leads_no_file_out_of_the_folder(launch, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/assets").symlink_to(launch.root / "drafts")
    result = export(launch, "blog", "--force")
    assert (result.code, result.codes, list(launch.snapshot("drafts"))) == (1, ["unsafe-path"], ["copy.md"])


def test_an_export_that_is_cut_short_is_finished_by_the_next(launch, monkeypatch):
    write = files.write_bytes

    def failing(path, *arguments, **options):
        if path.suffix == ".pdf":
            raise KeyboardInterrupt
        write(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_bytes", failing)
        assert export(launch, "blog").code == 130
    launch.replace("brief.md", "$29", "$34")
    assert export(launch.finish(), "blog").code == 0


def test_a_post_with_a_new_title_leaves_no_old_one_behind(launch):
    export(launch, "blog", "--site", "hugo")
    launch.replace("brief.md", "$29", "$34")
    export(launch.finish(), "blog", "--site", "hugo")
    assert [path.name for path in (launch.root.parent / "site/content/posts").iterdir()] == ["tallys-here-only-34"]


@pytest.mark.parametrize("published", ["", "asset_base_url: https://cdn.example.com\n"])
def test_hugo_builds_the_post_and_the_page(launch, published):
    site = hugo_site(launch.root.parent / "site")
    assert export(launch.start(PLAN, brand=BRAND + published).finish(), "*", "--site", "hugo").json["notes"] == []
    public = built_by_hugo(site)

    post = (public / f"posts/{SLUG}/index.html").read_text()
    assert "only $29</h1>" in post and "{{&lt; note &gt;}}" in post
    assert '<img src="my%20hero.png"' in post and '<a href="terms.pdf"' in post
    assert 'src="assets/my%20hero.png"' in (public / "page/index.html").read_text()
    for path in (f"posts/{SLUG}/my hero.png", f"posts/{SLUG}/terms.pdf", "page/assets/my hero.png"):
        assert (public / path).is_file()


@pytest.mark.parametrize(
    ("site", "path", "keys", "links"),
    [
        (
            "jekyll",
            f"_posts/2025-03-09-{SLUG}.md",
            {"title", "description", "date", "layout", "render_with_liquid"},
            {f"/news/assets/{SLUG}/my%20hero.png": f"assets/{SLUG}/my hero.png"},
        ),
        (
            "astro",
            f"src/content/blog/{SLUG}.md",
            {"title", "description", "pubDate", "draft"},
            {
                f"./{SLUG}/my%20hero.png": f"src/content/blog/{SLUG}/my hero.png",
                f"/{SLUG}/terms.pdf": f"public/{SLUG}/terms.pdf",
            },
        ),
    ],
)
def test_each_generator_gets_its_paths_names_and_links(launch, site, path, keys, links):
    launch.write("../site/_config.yml", 'baseurl: "/news"\n')
    export(launch, "blog", "--site", site)
    _, front, body = launch.read(f"../site/{path}").split("---\n")

    assert yaml.safe_load(front).keys() == keys
    assert all(f"]({address})" in body and launch.exists(f"../site/{file}") for address, file in links.items())


@pytest.mark.parametrize(
    "arguments", [["copy", "--site", "hugo"], ["blog", "--to", "out/x"], ["blog", "--to", "brief.md"]]
)
def test_bad_usage_copies_nothing(launch, arguments):
    before = launch.snapshot("..")
    assert (export(launch, *arguments).code, launch.snapshot("..")) == (2, before)


def test_a_card_travels_with_the_post_and_the_page_that_use_it(launch):
    pytest.importorskip("typst")
    card = "  - {name: card, agent: Hephaestus, type: card, depends_on: [copy], outputs: [card/link.png]}\n"
    plan = PLAN.replace("[copy], content", "[copy, card], content").replace(
        "type: landing", "depends_on: card, type: landing"
    )
    launch.start(plan + card, brand=f"{BRAND}asset_base_url: https://example.com\n").finish()
    assert "../site/card/link.png" in export(launch, "blog", "--dry-run").step("blog")["outputs"]

    assert export(launch, "*", "--site", "hugo").states == {"blog": "exported", "page": "exported"}
    copied, picture = launch.snapshot("../site"), launch.snapshot("out")["card/link.png"]
    assert copied[f"content/posts/{SLUG}/card/link.png"] == copied["static/card/link.png"] == picture
    assert b"images:\n- card/link.png" in copied[f"content/posts/{SLUG}/index.md"]


def test_a_post_is_dated_by_its_send_time(launch):
    launch.replace("plan.yaml", "content: {date: 2025-03-09}", "send: 2099-03-09 09:00 Europe/Berlin")
    assert "is dated 2099-03-09" in export(launch, "blog", "--site", "jekyll").json["notes"][-1]
    assert "date: 2099-03-09 09:00:00+01:00\n" in launch.read(f"../site/_posts/2099-03-09-{SLUG}.md")
