"""One draft and a sheet of customers, to an email for each row.

EMBERCORE_BENCH_ROWS=200 python -m tests.benchmarks.speed sheet
"""

import os
import shutil
import subprocess

from tests.benchmarks.harness import EMBERCORE, ROOT, run, write
from tests.support.project import BRAND, BRIEF

ROWS = int(os.environ.get("EMBERCORE_BENCH_ROWS", "2000"))
PLAN = """\
steps:
  - {name: copy, agent: Apollo, type: email, manual: true}
  - name: email
    agent: Hephaestus
    depends_on: copy
    for_each: customers.csv
    content:
      headline: Your books, done, ${company}
      cta_url: https://example.com/start/${key}
"""
DRAFT = """\
---
subject: Your books, done
cta_text: Start free
---
Tally is bookkeeping for solo founders. It costs ${price} a month.
"""
MJML = """\
<mjml><mj-head><mj-title>Your books, done</mj-title></mj-head><mj-body><mj-section><mj-column>
<mj-text font-size="24px">Your books, done, {company}</mj-text>
<mj-text>Tally is bookkeeping for solo founders. It costs $29 a month.</mj-text>
<mj-button href="https://example.com/start/{key}">Start free</mj-button>
<mj-text font-size="12px">Tally · 1 Example Street, Springfield</mj-text>
</mj-column></mj-section></mj-body></mjml>
"""


def sheet(scratch):
    rows = {f"c{number}": f"Studio {number}" for number in range(ROWS)}
    ours, theirs = scratch / "sheet", scratch / "mjml"
    customers = "key,company\n" + "".join(f"{key},{company}\n" for key, company in rows.items())
    given = {"plan.yaml": PLAN, "brief.md": BRIEF, "brand.yaml": BRAND, "drafts/copy.md": DRAFT}
    for name, text in {**given, "customers.csv": customers}.items():
        write(ours, name, text)
    for key, company in rows.items():
        write(theirs, f"{key}.mjml", MJML.format(key=key, company=company))
    (theirs / "out").mkdir()
    alone = shutil.copytree(ours, scratch / "alone" / ours.name)
    built, on_one_core = run([EMBERCORE, "build"], ours), run([EMBERCORE, "build", "-j", "1"], alone)
    subprocess.run(["diff", "-rq", ours / "out", alone / "out"], check=True)
    mjml = run([ROOT / ".tools/mjml/node_modules/.bin/mjml", "*.mjml", "-o", "out/"], theirs)
    for key, company in rows.items():
        assert all(company in made.read_text() for made in (ours / f"out/email/{key}.html", theirs / f"out/{key}.html"))
    yield f"{ROWS:,} emails from one sheet, {os.cpu_count()} cores: {_shown(built)}; mjml {_shown(mjml)}"
    yield f"  with -j 1, and the same bytes: {_shown(on_one_core)}"


def _shown(cost):
    """CPU is that of all its processes, and memory the peak of the largest."""
    return f"{cost.wall_ms / 1000:.1f} s, {cost.cpu_ms / 1000:.1f} s CPU, {cost.memory_mb:.0f} MB"
