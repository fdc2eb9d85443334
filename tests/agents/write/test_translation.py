import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embercore_build.agents.requests import EarlierTranslation, Revision, WritingRequest
from embercore_build.agents.translate.translator import first_request, translate
from embercore_build.campaign.brand.model import BrandRules
from embercore_build.campaign.draft import parse_draft
from embercore_build.campaign.plan.model import Constraints
from embercore_build.checks.standard import Standard
from embercore_build.errors import ModelError
from embercore_build.values import replace
from tests.support.scripted import Scripted, marked_translation, sent_for_translation

STANDARD = Standard(
    locale="de-DE",
    facts={"price": "$29", "url": "https://example.com/go"},
    rules=BrandRules(never_translate=("Tallybook",)),
    sources=("https://example.com/faq",),
)
REQUEST = WritingRequest(name="email/de-de", standard=STANDARD)
GERMAN = {
    "Get paid": "Bezahlt werden",
    "Get paid now": "Jetzt bezahlt werden",
    "Invoices take one click.": "Rechnungen brauchen einen Klick.",
    "Reminders go out by themselves.": "Mahnungen gehen von selbst raus.",
    "Clients pay by card.": "Kunden zahlen mit Karte.",
    "Clients pay by transfer.": "Kunden zahlen per Überweisung.",
    "Cancel any time.": "Jederzeit kündbar.",
}
ONE, TWO, THREE, NEW_THREE, FOUR = list(GERMAN)[2:]
EINS, ZWEI, DREI, NEUE_DREI, VIER = list(GERMAN.values())[2:]


def of_type(type, **constraints):
    return replace(REQUEST, standard=replace(STANDARD, type=type, constraints=Constraints(**constraints)))


def german(request):
    return {key: GERMAN[text] for key, text in sent_for_translation(request).items()}


def text(*paragraphs, subject=None):
    return (f"---\nsubject: {subject}\n---\n\n" if subject else "") + "\n\n".join(paragraphs) + "\n"


def after_edits(present, source=(ONE, TWO, NEW_THREE)):
    earlier = EarlierTranslation(source=text(ONE, TWO, THREE), unedited=text(EINS, ZWEI, DREI), present=text(*present))
    model = Scripted(german)
    written = translate(REQUEST, text(*source), earlier, model)
    return written, [piece for asked in model.requests for piece in sent_for_translation(asked).values()]


def test_words_are_translated_and_settings_code_and_bare_links_are_not():
    code = "```sh\npip install it\n\nit run\n```"
    source = f"---\nsubject: Get paid\ncta_url: https://example.com/faq\n---\n\n{ONE}\n\n{code}\n\n${{url}}\n\n{TWO}\n"
    model = Scripted(german)
    written = translate(REQUEST, source, None, model)
    assert parse_draft(written.text).fields == {"subject": "Bezahlt werden", "cta_url": "https://example.com/faq"}
    assert parse_draft(written.text).body == f"{EINS}\n\n{code}\n\n${{url}}\n\n{ZWEI}"
    assert model.requests == [first_request(REQUEST, source, None, small=False)]
    assert "Step: email/de-de\n" in model.requests[0].prompt
    assert (written.unedited, written.displaces_edits) == (None, False)


@pytest.mark.parametrize(
    "others",
    [
        ["Eine Rechnung ist ein Klick.", ZWEI],
        ["Rechnungen brauchen einen Klick, und Mahnungen gehen von selbst raus."],
        ["Rechnungen?", "Die brauchen einen Klick.", ZWEI],
        ["Guten Tag!", EINS, "Gilt nur in Österreich.", ZWEI],
        [ZWEI],
    ],
    ids=["edited", "merged", "split", "added", "removed"],
)
def test_one_changed_paragraph_is_sent_and_edits_to_the_others_stay(others):
    written, sent = after_edits([*others, DREI])
    assert sent == [NEW_THREE]
    assert written.text == text(*others, NEUE_DREI)
    assert written.unedited == text(EINS, ZWEI, NEUE_DREI)
    assert not written.displaces_edits


def test_a_paragraph_added_after_the_changed_one_stays():
    written, _ = after_edits([EINS, ZWEI, DREI, "Herzliche Grüße"])
    assert (written.text, written.displaces_edits) == (text(EINS, ZWEI, NEUE_DREI, "Herzliche Grüße"), False)


def test_a_change_inside_a_merged_paragraph_keeps_the_edited_half():
    written, _ = after_edits([EINS, f"Mahnungen gehen ganz von allein raus. {DREI}"])
    assert written.text == text(EINS, f"Mahnungen gehen ganz von allein raus. {NEUE_DREI}")
    assert not written.displaces_edits


@pytest.mark.parametrize(
    "present", [[EINS, ZWEI, "Kunden zahlen bequem mit Karte."], [EINS, f"{ZWEI} Und Kunden zahlen gern mit Karte."]]
)
def test_replacing_an_edited_paragraph_is_reported(present):
    written, _ = after_edits(present)
    assert (written.text, written.displaces_edits) == (text(EINS, ZWEI, NEUE_DREI), True)


def test_moving_and_removing_paragraphs_needs_no_call():
    written, sent = after_edits(["Eine Rechnung, ein Klick.", ZWEI, DREI], source=(THREE, ONE))
    assert (written.text, sent) == (text(DREI, "Eine Rechnung, ein Klick."), [])


def test_an_unchanged_source_leaves_the_file_as_it_was_typed():
    present = f"---\n# geprüft\nsubject: 'Geld!'\n---\n{EINS}\n\n\n\nGruß\n"
    source = text(ONE, subject="Get paid")
    earlier = EarlierTranslation(source=source, unedited=text(EINS, subject="Bezahlt werden"), present=present)
    assert first_request(REQUEST, source, earlier, small=False) is None
    assert translate(REQUEST, source, earlier, Scripted()).text == present


def test_fields_and_list_items_are_followed_one_by_one():
    def page(subject, first, second, more=""):
        questions = f"questions:\n  - {{question: '?', answer: {first}}}\n  - {{question: '??', answer: {second}}}\n"
        return f"---\nsubject: {subject}\n{questions}{more}---\n\n1\n"

    earlier = EarlierTranslation(
        source=page("Get paid", ONE, THREE),
        unedited=page("Bezahlt werden", EINS, DREI),
        present=page("Bezahlt werden", "Ein Klick.", DREI, "cta_url: https://example.com/de\n"),
    )
    model = Scripted(german)
    written = translate(REQUEST, page("Get paid now", ONE, NEW_THREE), earlier, model)
    expected = page("Jetzt bezahlt werden", "Ein Klick.", NEUE_DREI, "cta_url: https://example.com/de\n")
    assert parse_draft(written.text) == parse_draft(expected)
    assert list(sent_for_translation(model.requests[0]).values()) == ["Get paid now", NEW_THREE]


@pytest.mark.parametrize("kept", ["${price}", "*|FNAME|*", "{{ first_name }}", "https://example.com/faq", "Tallybook"])
def test_what_must_survive_is_asked_for_again_and_never_shipped_without(kept):
    source, lost = f"Look at {kept} today.\n", {"body_1": "Schau heute."}
    model = Scripted(lost, {"body_1": f"Schau heute auf {kept} nach."})
    assert translate(REQUEST, source, None, model).text == f"Schau heute auf {kept} nach.\n"
    assert f"{kept} is missing" in model.requests[1].prompt
    with pytest.raises(ModelError, match="is missing"):
        translate(REQUEST, source, None, Scripted(lost, lost, lost))
    assert (
        translate(REQUEST, source, None, Scripted(lost, lost, lost), Scripted(marked_translation, name="b")).model
        == "b"
    )


def test_a_post_over_its_limit_is_repaired_in_its_new_paragraph_alone():
    edited = "Rechnungen brauchen " + "wirklich " * 20 + "einen Klick."
    earlier = EarlierTranslation(source=text(ONE, THREE), unedited=text(EINS, DREI), present=text(edited, DREI))
    model = Scripted({"body_2": "Kunden zahlen " + "sehr " * 20 + "gern."}, german)
    assert translate(of_type("social"), text(ONE, NEW_THREE), earlier, model).text == text(edited, NEUE_DREI)
    assert sent_for_translation(model.requests[1]) == {"body_2": NEW_THREE}
    assert "of 280" in model.requests[1].prompt


def test_feedback_revises_the_translation_as_it_stands():
    earlier = EarlierTranslation(source=text(ONE, TWO), unedited=text(EINS, ZWEI), present=text("Ein Klick.", ZWEI))
    request = replace(REQUEST, revision=Revision(text=earlier.present, feedback="Say Erinnerungen."))
    model = Scripted({"body_1": "Ein Klick.", "body_2": "Erinnerungen gehen raus."})
    written = translate(request, earlier.source, earlier, model)
    assert (written.text, written.displaces_edits) == (text("Ein Klick.", "Erinnerungen gehen raus."), False)
    assert all(part in model.requests[0].prompt for part in ("Say Erinnerungen.", "Ein Klick."))


def test_a_small_model_gets_one_plain_piece_at_a_time():
    model = Scripted({"german": "Preise"}, {"german": "Nur $29.\n\nEhrlich."}, is_small=True)
    assert (
        translate(REQUEST, "## Prices\n\nOnly ${price}.\n", None, model).text
        == "## Preise\n\nNur ${price}.\nEhrlich.\n"
    )
    assert model.requests[1].prompt.endswith("Only $29.")


def test_headlines_and_html_blocks_are_pieces_of_their_own():
    for request, source in (
        (of_type("headline"), "- One\n- Two\n"),
        (of_type(None, format="html"), "<p>A</p>\n<p>B</p>\n"),
    ):
        assert len(sent_for_translation(first_request(request, source, None, small=False))) == 2


PARAGRAPHS = st.lists(st.sampled_from([ONE, TWO, THREE, NEW_THREE, FOUR, "* * *"]), min_size=1, max_size=6)
EDITS = st.lists(st.tuples(st.sampled_from(["edit", "add", "merge", "remove"]), st.integers(0, 5)), max_size=4)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(old=PARAGRAPHS, new=PARAGRAPHS, edits=EDITS)
def test_a_translators_words_are_kept_or_their_loss_is_reported(old, new, edits):
    unedited = [GERMAN.get(paragraph, paragraph) for paragraph in old]
    present = list(unedited)
    for number, (edit, at) in enumerate(edits):
        at %= len(present)
        if edit == "add":
            present.insert(at, f"Zusatz hand{number}")
        elif edit == "edit":
            present[at] += f" hand{number}"
        elif edit == "merge":
            present[at : at + 2] = [" ".join(present[at : at + 2])]
        elif len(present) > 1:
            del present[at]
    earlier = EarlierTranslation(source=text(*old), unedited=text(*unedited), present=text(*present))
    written = translate(REQUEST, text(*new), earlier, Scripted(german))
    assert (written.unedited or written.text) == text(*(GERMAN.get(paragraph, paragraph) for paragraph in new))
    typed = [word for word in earlier.present.split() if word.startswith("hand")]
    assert written.displaces_edits or all(word in written.text for word in typed)
    assert translate(REQUEST, earlier.source, earlier, Scripted()).text == earlier.present
