"""The embedded model, for real, in its smallest size. It writes nonsense, so only structure is checked."""

import json
import threading

import pytest

from embercore_build.errors import ModelError, ModelUnavailable
from embercore_build.llm.budget import Budget
from embercore_build.llm.exchange import Hooks
from embercore_build.llm.local.weights import gguf_file
from tests.llm.asking import request, run_python

TINY = "local/HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def weights(own_environment):
    try:
        return gguf_file(TINY, Hooks(notify=print, confirm=None, progress=lambda *_: None), threading.Event())
    except ModelUnavailable as error:
        if error.findings[0].code != "hub-unreachable":
            raise
        pytest.skip(f"Hugging Face cannot be reached: {error}")


def test_it_follows_a_schema_in_order_for_free_and_a_new_attempt_differs(weights, gateway, notices):
    letters = {"type": "string", "minLength": 20, "maxLength": 40}
    schema = {"type": "object", "properties": {"subject": letters, "body": letters}, "required": ["subject", "body"]}
    asked = request("Write an email about a notes app.", schema={**schema, "additionalProperties": False})
    sessions = [gateway.session(TINY, attempt=number, budgets=[Budget(0, "cap")]) for number in range(3)]
    answers = [session.ask(asked, json.loads) for session in sessions]
    assert [list(answer) for answer in answers] == [["subject", "body"]] * 3
    assert len(set(map(str, answers))) > 1
    assert sessions[0].is_small and sessions[0].paid.cost_usd == 0 and sessions[0].paid.output_tokens > 10
    assert len(notices) == 1 and "rough drafts" in notices[0]


def test_the_converted_file_still_knows_things_and_runs_by_path(weights, gateway, capfd):
    asked = request("What is the capital of France?", system="", max_tokens=100)
    assert "Paris" in gateway.session(f"local/{weights}").ask(asked, str)
    assert capfd.readouterr() == ("", "")


def test_a_brief_too_long_is_reported_and_a_cut_off_reply_is_not_used(weights, gateway):
    with pytest.raises(ModelError, match=r"too long.*it reads 8192"):
        gateway.session(TINY).ask(request(system="word " * 9000), str)
    with pytest.raises(ModelError, match="cut off"):
        gateway.session(TINY).ask(request("Tell a long story.", max_tokens=2), str)


def test_the_process_exits_cleanly_while_the_model_is_working(weights):
    done = run_python(f"""
session = Gateway().session({TINY!r})
session.ask(request("Yes or no?", schema={{"type": "array", "maxItems": 1, "items": {{"type": "boolean"}}}}), str)
def work():
    try:
        session.ask(request(system="word " * 7000), str)
    except Exception:
        pass
worker = threading.Thread(target=work, daemon=True)
worker.start()
worker.join(0.3)
print(worker.is_alive())
""")
    assert (done.returncode, done.stdout, done.stderr) == (0, "True\n", "")


@pytest.mark.parametrize(("content", "words"), [(None, "no model at"), (b"not a model", "Cannot load")])
def test_a_missing_or_damaged_file_is_explained(gateway, tmp_path, content, words):
    if content:
        (tmp_path / "mine.gguf").write_bytes(content)
    with pytest.raises(ModelUnavailable, match=words):
        gateway.session(f"local/{tmp_path}/mine.gguf").ask(request(), str)


def test_its_reply_can_be_watched_to_the_end(weights, new_gateway):
    seen = []
    asked = request("What is the capital of France?", system="", max_tokens=100)
    answer = new_gateway(glimpse=seen.append).session(TINY).ask(asked, str)
    assert seen[0].is_waiting and seen[-1].text.strip() == answer and seen[-1].seconds_left > 0
    assert all(seen[-1].text.startswith(glimpse.text) for glimpse in seen)
