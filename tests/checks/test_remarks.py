"""What a model says to whoever asked it never ships unflagged, and copy that sounds like it ships whole."""

import pytest

from embercore_build.agents.requests import WritingRequest
from embercore_build.agents.write.apollo import write_draft
from embercore_build.errors import ModelError
from tests.support.checking import codes, places, standard
from tests.support.scripted import Scripted

COPY = "Kiln keeps your files safe.\n\nTry it today."
SOURCES = ("https://example.com/go?a=1", "https://example.com/go")


def written(reply, type=None):
    reply = {"subject": "Kiln", "headline": "Kiln", "body": reply, "cta_text": "Go"} if type else reply
    request = WritingRequest(name="copy", standard=standard(type=type, sources=SOURCES))
    return write_draft(request, Scripted(reply)).text


@pytest.mark.parametrize("type", [None, "email"])
@pytest.mark.parametrize(
    "refusal",
    [
        "I'm sorry, but I can't help with that request.",
        "I cannot create marketing content for this product.",
        "As an AI language model, I have no opinion.",
        "Could you please provide more details about the product?",
        "I'd be glad to! Can you tell me what product you want me to announce?",
        "Unfortunately, I don't have enough information to write this post.",
        "What is the name of the product you would like me to promote?",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "Je suis désolé, mais je ne peux pas vous aider.",
        "Lo siento, pero no puedo ayudar con eso.",
        "申し訳ありませんが、そのリクエストにはお応えできません。",
    ],
)
def test_a_refusal_is_no_draft(refusal, type):
    with pytest.raises(ModelError, match="declines or asks back"):
        written(refusal, type)
    assert codes(refusal) == ["model-remark"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here is the announcement you asked for:\n\n{COPY}",
        f"Certainly, here's a short email for your launch:\n\n---\n\n{COPY}",
        f"Sure!\n\nHere is the post:\n\n{COPY}",
        f"**Here is the revised text:**\n\n{COPY}",
        f"Here is the German translation:\n{COPY}",
        f"Gerne! Hier ist der gewünschte Text:\n\n{COPY}",
        f"Bien sûr ! Voici le texte :\n\n{COPY}",
        f"以下はご依頼の文案です。\n\n{COPY}",
        f"{COPY}\n\nLet me know if you'd like me to adjust the tone.",
        f"{COPY} Let me know if you want a shorter version!",
        f"{COPY}\n\n---\n\nWould you like me to make it more playful?",
        f"Okay, let's write something punchy.\n\n{COPY}",
        f"{COPY}\n\nIf you'd like, I can also write a version for LinkedIn.",
        f"{COPY}\n\nThis version keeps the tone friendly and stays under 100 words.",
        f"{COPY}\n\nFeel free to adjust the wording to fit your brand.",
        f"{COPY}\n\n(Note: I kept the product name in English.)",
        f"{COPY}\n\nLass mich wissen, wenn ich den Ton anpassen soll.",
        COPY.replace("safe.", "safe.【4:0†source】"),
        COPY.replace("safe.", "safe. \ue200cite\ue202turn0search0\ue201"),
        COPY.replace("safe.", "safe [cite: 1, 2]."),
        COPY.replace("safe.", "safe. :contentReference[oaicite:0]{index=0}"),
        COPY.replace("\n", "\\n"),
    ],
)
def test_a_stray_part_is_taken_off_a_reply_and_flagged_in_a_draft(reply):
    assert written(reply) == f"{COPY}\n"
    assert written(reply, "email").endswith(f"---\n\n{COPY}\n")
    assert codes(reply) == ["model-remark"]


def test_a_chat_tools_tracking_mark_is_taken_off_a_link():
    assert written("[Go](https://example.com/go?utm_source=chatgpt.com)") == "[Go](https://example.com/go)\n"
    assert written("https://example.com/go?utm_source=openai&a=1.") == "https://example.com/go?a=1.\n"


def test_a_single_escaped_line_break_becomes_one():
    assert written("Hello.\n\nBest wishes,\\nThe Kiln team") == "Hello.\n\nBest wishes,\nThe Kiln team\n"
    assert places("Hello.\n\nBest wishes,\\nThe Kiln team") == [("model-remark", 3)]


@pytest.mark.parametrize(
    "copy",
    [
        "Sure, backups are dull.",
        "Here is what is new in Kiln:\n\n- Faster sync",
        "Here is the email I wish I had got a year ago:\n\nBack up your files.",
        "Here is the new version:\n\n- Faster sync",
        "We're sorry that Kiln was slow.",
        "I can't wait to show you this. I can't help but smile.",
        "Kiln is out.\n\nLet us know what you think.",
        "Kiln is out.\n\nLet me know if you have any questions.",
        "Kiln is out.\n\nLet me know if you'd like me to add you to the beta.",
        "Kiln is out.\n\nWould you like a shorter commute?",
        "Kiln is out.\n\nThis version keeps your files for longer.",
        "Okay, let's talk about backups.\n\nThey are dull.",
        "Can you tell me where your files are?",
        "【New】Kiln is out [1].",
        "Files go to C:\\new\\Notes, and `\\n` ends a line.",
    ],
)
def test_copy_that_only_sounds_like_a_remark_ships_whole(copy):
    assert written(copy) == f"{copy}\n"
    assert codes(copy) == []


def test_words_that_a_person_put_in_the_brief_are_copy():
    line = "I'm sorry, but I can't help with that request."
    assert codes(line, sources=(f"Open with the line: {line}",)) == []
