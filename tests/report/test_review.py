from embercore_build.report.pages.review import review_page
from tests.report.sample import EMAIL_HTML, FILES, HASH, PIXEL, campaign, launch, step


def page_of(contents=None, **fields):
    return review_page(campaign(step("item", state="waiting", **fields)), (contents or {}).get)


def test_only_what_waits_is_shown_with_its_changes_approvers_and_hash():
    page = review_page(launch(), FILES.get)
    assert "<del>$24</del><ins>$29</ins>" in page
    for expected in (
        "Button text",
        "Answer 1",
        ">legal<",
        HASH,
        "no such promise",
        "(https://fieldnote.example/terms)",
    ):
        assert expected in page
    assert "Wi-Fi" not in page


def test_a_removed_field_and_an_unknown_one_both_show():
    page = page_of(approved_text="---\nterms: No refunds\n---\nHi", text="---\nsmall_print: Void in Ohio\n---\nHi")
    assert "<del>No refunds</del>" in page
    assert "<ins>Void in Ohio</ins>" in page
    assert "Small print" in page


def test_a_change_outside_any_field_still_shows():
    page = page_of(approved_text="---\na: b\n# old\n---\nHi", text="---\na: b\n# new\n---\nHi")
    assert "<del>old</del><ins>new</ins>" in page


def test_an_offer_is_shown_apart_from_the_text_that_the_hash_covers():
    page = page_of(text="My own words", offered_text="My newer words")
    assert page.index("My own words") < page.index("New text on offer</h3>") < page.index("My newer words")
    assert "<del>own</del><ins>newer</ins>" in page


def test_a_waiting_deliverable_is_spelled_out_and_carries_its_pictures():
    files = {"pending/email.html": EMAIL_HTML.encode(), "pending/assets/hero.png": PIXEL, "pending/kit.zip": b"PK"}
    page = page_of(files, agent="Hephaestus", type="email-html", files=tuple(files))
    assert "Offline sync &amp; instant search.\n\n[Image: Fieldnote] [Image: A hill]" in page
    assert "Start free (https://fieldnote.example/start)" in page
    assert page.count("data:image/png;base64,") == 2
    assert "not shown here: kit.zip (2 bytes)" in page


def test_with_nothing_waiting_the_page_says_so():
    assert "Nothing waits" in review_page(campaign(step("done")), FILES.get)


def test_a_joined_checkpoint_labels_each_parts_fields_and_shows_its_deliverables():
    text = "# gate\n\n## copy\n\n---\nsubject: Hello\n---\n\n## Own heading\n\n## email\n\nout/email.html (9f2c)\n"
    overview = campaign(
        step("copy", type="email"),
        step("email", "Hephaestus", type="email-html", files=("email.html",)),
        step("gate", "Hermes", "waiting", text=text),
    )
    page = review_page(overview, FILES.get)
    assert '<dt>Subject</dt><dd dir="auto">Hello</dd>' in page
    assert "Own heading" in page
    assert "Start free (https://fieldnote.example/start)" in page
