"""The reply cache."""

import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from embercore_build.llm.cache import request_key
from embercore_build.llm.model import UnusableReply, Usage
from tests.llm.asking import ANTHROPIC, OPENAI, SUBJECT, ask_at_once, in_turn, request, run_python
from tests.support.stand_in import KEY
from tests.support.watcher import eventually


@pytest.fixture
def database(server, new_gateway, tmp_path):
    """A cache that holds the answer to `request()`."""
    server.respond = in_turn("First.", "Second.")
    gateway = new_gateway()
    gateway.session(OPENAI).ask(request(), str)
    gateway.close()
    return tmp_path / "cache/replies/cache.db"


def test_a_later_build_gets_the_answer_free_and_knows_what_it_cost(server, new_gateway):
    first, second = new_gateway().session(OPENAI), new_gateway().session(OPENAI)
    assert first.ask(request(), str) == second.ask(request(), str)
    assert (len(server.requests), second.paid) == (1, Usage())
    assert second.worth == first.worth == first.paid and first.paid.cost_usd > 0


def test_any_difference_in_the_request_is_another_question(server, gateway):
    for each in (request(), request("Other"), request(system="Other"), request(schema=SUBJECT)):
        gateway.session(OPENAI).ask(each, str)
    gateway.session(OPENAI, attempt=1).ask(request(), str)
    gateway.session(ANTHROPIC).ask(request(), str)
    assert len(server.requests) == 6


def test_an_upgrade_keeps_the_keys_of_earlier_replies():
    key = "083577a570b38f3c69ff193c90d7b8ed07c94a1a63916b8bf517a71423c0dade"
    assert request_key(OPENAI, request(schema=SUBJECT), 0) == key


def test_a_hit_needs_no_key_and_imports_no_litellm(database, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    done = run_python(f"""
from embercore_build.llm.prices import estimate_cost
print("diskcache" in sys.modules, estimate_cost({OPENAI!r}, request()) > 0)
print(Gateway().session({OPENAI!r}).ask(request(), str), "litellm" in sys.modules)
""")
    assert done.stdout == "False True\nFirst. False\n", done.stderr
    assert KEY.encode() not in database.read_bytes()


def test_the_same_question_from_many_threads_is_paid_once(server, gateway, monkeypatch):
    asking, take_turn = [], gateway._one_at_a_time
    monkeypatch.setattr(gateway, "_one_at_a_time", lambda key: asking.append(key) or take_turn(key))
    server.respond = lambda seen: eventually(lambda: len(asking) == 8) and "Hello."
    assert ask_at_once(gateway.session(OPENAI), ["same"] * 8) == ["Hello."] * 8
    assert len(server.requests) == 1


def test_a_reply_that_arrives_after_ctrl_c_is_kept(server, new_gateway):
    stopped = new_gateway()
    server.respond = lambda seen: stopped.close() or "Hello."
    stopped.session(OPENAI).ask(request(), str)
    assert new_gateway().session(OPENAI).ask(request(), str) == "Hello."
    assert len(server.requests) == 1


def test_a_cached_reply_that_its_reader_now_rejects_is_replaced(database, gateway):
    def read(text):
        if text == "First.":
            raise UnusableReply("out of date")
        return text

    assert gateway.session(OPENAI).ask(request(), read) == "Second."
    assert gateway.session(OPENAI).ask(request(), str) == "Second."


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 500, lambda data: data[:5000]])
def test_a_damaged_cache_is_set_aside_and_a_new_one_begun(server, database, new_gateway, notices, damage):
    database.write_bytes(damage(database.read_bytes()))
    for _ in range(2):
        assert new_gateway().session(OPENAI).ask(request(), str) == "Second."
    assert len(server.requests) == 2 and len(notices) == 1 and "damaged" in notices[0]
    assert list(database.parent.parent.glob("replies.damaged-*/cache.db"))


def test_an_altered_entry_is_a_miss(database, gateway):
    database.write_bytes(database.read_bytes().replace(b"First.", b"Wrong."))
    assert gateway.session(OPENAI).ask(request(), str) == "Second."


def test_a_pickle_in_the_cache_is_never_loaded(database, gateway, tmp_path):
    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (tmp_path / "mark",)

    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(LeavesAMark())])
    assert gateway.session(OPENAI).ask(request(), str) == "Second."
    assert not (tmp_path / "mark").exists()


def test_a_build_goes_on_when_the_cache_cannot_be_written(server, gateway, notices, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert len(set(ask_at_once(gateway.session(OPENAI), ["same", "same"]))) == 1
    assert len(server.requests) == 1 and len(notices) == 1 and "EMBERCORE_CACHE_DIR" in notices[0]
