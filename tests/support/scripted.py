"""Models that answer from a script, for tests of the agents."""

import json
import re

from embercore_build.errors import ModelError
from embercore_build.llm.model import UnusableReply
from tests.support.stand_in import default_reply


class Scripted:
    """Gives its replies in turn: text, data to send as JSON, an error to raise, or a function of the request."""

    def __init__(self, *replies, name="scripted", is_small=False):
        self.replies, self.name, self.is_small = list(replies), name, is_small
        self.requests = []

    def ask(self, request, read):
        self.requests.append(request)
        assert self.replies, f"One call too many:\n{request.prompt}"
        reply = self.replies.pop(0)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        try:
            return read(reply if isinstance(reply, str) else json.dumps(reply))
        except UnusableReply as error:
            raise ModelError.at("unusable-reply", str(error)) from None


def sent_for_translation(request):
    """The texts in a request for a translation, by key, or None for any other request."""
    found = re.search(r"<source>\n(.*?)\n</source>", request.prompt, re.DOTALL)
    return json.loads(found[1]) if found else None


def marked_translation(request):
    """A reply that passes for a translation: each text, with " (übersetzt)" after it."""
    return {key: f"{text} (übersetzt)" for key, text in sent_for_translation(request).items()}


def translating_reply(seen):
    """For the stand-in: its usual reply, but one that passes for a translation where that is asked for."""
    return marked_translation(seen) if sent_for_translation(seen) else default_reply(seen)
