"""Sample copy with every section. The people in it are made up, as is Tidewater."""

import io

from PIL import Image

from embercore_build.values import replace
from tests.support.deliverables import BRAND, campaign_with, png

SECTIONS = """\
stats:
  - {figure: "2,400", label: studios and freelancers}
  - {figure: 11 days, label: "sooner, on average, to be paid"}
  - {figure: 94%, label: of invoices need no second word}
features:
  - heading: It knows when to write
    text: One note before the due date, one on the day and one a week after. Never at the weekend.
    image: assets/timing.png
    alt: Three reminders on a timeline
  - heading: It sounds like you
    text: Write the wording once. Names, amounts and dates are filled in, and it's sent from **your own address**.
    image: assets/voice.png
    alt: A reminder with its fields
  - {heading: Stops when they pay, text: "Tidewater watches your bank feed, so nobody is chased after paying."}
  - {heading: Skips who you say, text: "Leave out one invoice, or one client for good."}
  - {heading: Keeps the record, text: "See who opened what, and when they said they'd pay."}
steps:
  - {heading: Connect your bank, text: "It takes two minutes, and Tidewater can only read."}
  - {heading: Pick a tone, text: "Start from warm, brisk or formal, then make it yours."}
  - {heading: Get on with work, text: You see each reminder before the first one goes.}
testimonials:
  - quote: I used to lose Friday afternoons to "just following up". Now I only notice when the money lands.
    name: Priya Example
    role: Illustrator
    image: assets/face.png
  - quote: Our clients think we hired an office manager.
    name: Sam Sample
    role: Partner, Studio Marlowe
plans:
  - name: Solo
    price: £9
    period: a month
    points: [20 invoices a month, Reminders in your words, One bank account]
  - name: Studio
    price: £24
    period: a month
    points: [Unlimited invoices, Five people, Retainers and deposits, Late fees worked out]
    cta_text: Try Studio
    cta_url: https://tidewater.example/studio
    featured: true
  - name: Practice
    price: £60
    period: a month
    points: [Everything in Studio, Ten companies, A person to call]
questions:
  - question: Will my clients know it is automatic?
    answer: No. Reminders come from your address, in your words.
  - question: Can I skip a client?
    answer: Yes, for one invoice or **for good**.
"""
_OPENING = """\
eyebrow: New in Tidewater
headline: Invoices that chase themselves
subheadline: Polite reminders go out on the right day, in your own words, and stop the moment you're paid.
cta_text: Start free
image: assets/hero.png
image_alt: A list of invoices, none of them overdue
"""
_BODY = "You did the work. Asking for the money shouldn't be a second job.\n"
PAGE = f"---\n{_OPENING}{SECTIONS}---\n\n{_BODY}"
MAIL = f"---\nsubject: Your invoices now chase themselves\n{_OPENING}{SECTIONS}---\n\n{_BODY}"
PICTURES = tuple(f"assets/{name}.png" for name in ("hero", "timing", "voice", "face"))


def logo_png(width, height, colour):
    """A shape on nothing, as a logo is."""
    image, stream = Image.new("RGBA", (width, height)), io.BytesIO()
    image.paste(colour, (2, 2, width - 2, height - 2))
    image.save(stream, "PNG")
    return stream.getvalue()


def in_theme(theme, folder, **brand):
    """The request's other arguments: a brand in this theme with both logos, and the sections' pictures."""
    logos = {"assets/logo.png": logo_png(300, 20, "black"), "assets/on-dark.png": logo_png(300, 20, "white")}
    sources = campaign_with(folder, dict.fromkeys(PICTURES, png(800, 500)) | logos)
    look = {"theme": theme, "typography": "smart", "logo_url": "assets/logo.png", "logo_dark_url": "assets/on-dark.png"}
    return {"brand": replace(BRAND, **look | brand), "sources": sources}
