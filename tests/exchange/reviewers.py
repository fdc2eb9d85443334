"""A campaign that waits for people with no git, and what those people do with the files that they are sent."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

PLAN = """\
name: launch
steps:
  - {name: copy, agent: Apollo, type: email, manual: true, checkpoint: true}
  - {name: email, agent: Hephaestus, depends_on: [copy]}
"""
DRAFT = """\
---
# Ask finance before this goes out.
subject:   'Books done by Friday'
headline: Only ${price} a month
cta_text: Start
cta_url: ${url}
---

Hi *|FNAME|*,

Tally is the __simplest__ way to keep books. It costs ${price} a month.  <!-- margin is thin -->

* **Snap it.** We read every receipt.
* Read [the terms](${url}) first.


Cancel whenever you like.
"""
BY_LOCALE = "---\nlocale: en-US\nfacts:\n  price: {en: $29, de: 27 €}\n  url: https://example.com/start\n---\nTally.\n"


def waiting(project, plan=PLAN, draft=DRAFT, **files):
    project.start(plan, **files).write("drafts/copy.md", draft)
    assert project.build().code == 3
    return project


def page_of(project, *options):
    result = project.run("review", "--html", "review.html", *options)
    assert (result.code, result.called) == (0, []), result.text
    return project.read("review.html").partition("<body>")[2]


def mails_in(page):
    """By each link's name: the address, and the body that a mail program would show."""
    links = re.findall(r'href="(mailto:[^"]*)" aria-label="([^"]*)"', page)
    parts = {unescape(name): urlsplit(unescape(link)) for link, name in links}
    return {name: (link.path, parse_qs(link.query)["body"][0]) for name, link in parts.items()}
