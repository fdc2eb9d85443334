"""A campaign with every type of copy and deliverable, every kind of step and every platform."""

PLATFORMS = "x, bluesky, mastodon, threads, linkedin, instagram, facebook"
FILES = {
    "plan.yaml": f"""\
name: every-type
steps:
  - {{name: notes, agent: Athena, context: [faq.md], checkpoint: true}}
  - {{name: free, agent: Apollo, depends_on: [notes], outputs: [free.md, free.html]}}
  - {{name: plain, agent: Apollo, constraints: {{format: plain, platform: linkedin}}}}
  - {{name: blog, agent: Apollo, type: blog, constraints: {{min_words: 2, max_words: 400}}, checkpoint: true}}
  - {{name: long-blog, agent: Apollo, type: blog, constraints: {{min_words: 300, format: html}}}}
  - {{name: email, agent: Apollo, type: email, tone: casual, translate: [de-DE], reviewer: openai/gpt-6-sol}}
  - {{name: long-email, agent: Apollo, type: email, locale: fr, constraints: {{min_words: 150, cta_text: Go}}}}
  - {{name: headline, agent: Apollo, type: headline, constraints: {{max_words: 8, platform: google}}}}
  - {{name: landing, agent: Apollo, type: landing-page, audience: Founders, translate: [ja]}}
  - {{name: long-landing, agent: Apollo, type: landing-page, constraints: {{min_words: 900, cta_text: Go}}}}
  - {{name: newsletter, agent: Apollo, type: newsletter, constraints: {{keywords: [Tally]}}}}
  - {{name: long-newsletter, agent: Apollo, type: newsletter, constraints: {{min_words: 120}}}}
  - {{name: bare-post, agent: Apollo, type: social, translate: [de]}}
  - {{name: post, agent: Apollo, type: social, for_each: {{platform: [{PLATFORMS}, meta]}}}}
  - {{name: both-ads, agent: Apollo, type: ad, translate: [de]}}
  - {{name: ad, agent: Apollo, type: ad, for_each: {{platform: [google, meta, facebook, x]}}}}
  - {{name: made-blog, agent: Hephaestus, depends_on: [blog], outputs: [b.md, b.html, b.txt, b.json]}}
  - {{name: made-email, agent: Hephaestus, for_each: email, checkpoint: true}}
  - {{name: made-landing, agent: Hephaestus, depends_on: [landing, headline], type: landing-page, checkpoint: true}}
  - {{name: made-newsletter, agent: Hephaestus, depends_on: [newsletter], assembly: llm}}
  - {{name: digest, agent: Hephaestus, type: newsletter-html, depends_on: [blog, email, notes]}}
  - {{name: made-posts, agent: Hephaestus, depends_on: [post, both-ads, headline], outputs: [p.md, p.html, p.json]}}
  - {{name: thread, agent: Hephaestus, template: social-thread, depends_on: [blog]}}
  - {{name: joined, agent: Hephaestus, depends_on: [free, plain], content: {{title: Both}}}}
  - {{name: sign-off, agent: Hermes, depends_on: [free, made-blog], checkpoint: true}}
  - {{name: kit, agent: Hephaestus, depends_on: [made-blog, made-email, made-landing, made-posts, digest]}}
  - {{name: archive, agent: Hestia, depends_on: [digest, joined], outputs: [archive.md]}}
""",
    "brief.md": """\
---
facts:
  price: $29
  url: https://example.com/start
---
Tally is bookkeeping for solo founders. It costs ${price} a month.

* It reads receipts.
* It files reports.
""",
    "brand.yaml": """\
company_name: Tally
address: 1 Example Street, Springfield
sender: mailchimp
voice: Plain and warm.
banned: [synergy]
utm: {source: launch}
limits: {google_headline: 40, meta_description: 40}
""",
    "faq.md": "# Questions\nIs it safe? Yes.\n",
    "guides/x.md": "No hashtags.\n",
    "memory.md": "1. Say books, not accounts.\n",
}
