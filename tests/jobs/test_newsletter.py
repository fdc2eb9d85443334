"""A weekly newsletter, kept for a year in one repository."""

from tests.support.stand_in import default_reply

PLAN = """\
steps:
  - {name: copy, agent: Apollo, type: newsletter, for_each: editions/*.md, prompt: '${item}', checkpoint: true}
  - {name: mail, agent: Hephaestus, for_each: copy, content: {cta_text: 'Join for ${price}', cta_url: '${url}'}}
"""


def with_price(seen):
    return {**default_reply(seen), "subject": "Still ${price}"}


def test_a_year_of_sent_editions_stays_as_sent_when_the_brief_and_the_price_change(project):
    project.server.respond = with_price
    project.start(PLAN)
    for week in range(1, 52):
        project.write(f"editions/week-{week:02}.md", f"Shipped feature {week}.\n")
    assert project.finish().run("freeze", "mail/*").code == 0
    sent = {name: data for name, data in project.snapshot("out").items() if "week-" in name}

    project.replace("brief.md", "$29", "$34")
    project.append("brief.md", "It also files taxes.\n")
    project.append("brand.yaml", "banned: [still $29]\n")
    project.write("editions/week-52.md", "The year in review.\n")
    result = project.build()

    assert (result.code, result.called) == (3, ["copy/week-52"])
    assert sent.items() <= project.snapshot("out").items()
    assert "Join for $34" in project.finish().read("out/mail/week-52.html")
    assert project.clone().build("--frozen").code == 0


def test_an_empty_edition_is_skipped_not_invented(project):
    project.start(PLAN).write("editions/week-01.md", "# Week one\n\n<!-- nothing yet -->\n")

    result = project.run("build")

    assert (result.code, result.called) == (0, [])
    assert "Skipped editions/week-01.md: it is empty." in result.text


def test_undo_lets_an_edition_follow_the_brief_again(project):
    project.start(PLAN).write("editions/week-01.md", "Shipped exports.\n")
    project.finish().run("freeze", "copy/week-01")
    project.append("brief.md", "It also files taxes.\n")
    assert (project.build().called, project.build("--redo", "copy/week-01").code) == ([], 2)

    project.run("freeze", "--undo", "copy/week-01")

    assert project.build().called == ["copy/week-01"]


def test_what_was_never_approved_cannot_be_frozen(project):
    project.start(PLAN).write("editions/week-01.md", "Shipped exports.\n")
    project.build()

    result = project.run("freeze", "copy/week-01")

    assert result.code == 2
    assert "is waiting" in result.text


def test_an_edition_is_frozen_with_the_price_and_the_button_that_it_went_out_with(project):
    project.server.respond = with_price
    project.start(PLAN).write("editions/week-01.md", "Shipped exports.\n")
    sent = project.finish().read("out/mail/week-01.html")
    project.replace("brief.md", "$29", "$34")

    assert project.run("freeze", "mail/week-01").code == 0
    project.replace("plan.yaml", "Join for", "Subscribe at")

    assert project.build().code == 0
    assert project.read("out/mail/week-01.html") == sent
